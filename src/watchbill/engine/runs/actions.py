"""The `run` chart's actions around the model, time, failure and the outcome."""

from dataclasses import asdict
from datetime import datetime, timedelta

from watchbill.charts.run import RunChart
from watchbill.engine import bots, models
from watchbill.engine.brief import entries
from watchbill.engine.context import digest, fraction, tags_of
from watchbill.engine.delivery import tell
from watchbill.engine.effects import Billed, CallModel, Execute, ListTools
from watchbill.engine.inputs import Result
from watchbill.engine.records import without_quotations
from watchbill.engine.runs import answers
from watchbill.engine.runs.ceilings import tighten
from watchbill.engine.runs.following import FollowingActions
from watchbill.engine.runs.prompts import quotable
from watchbill.engine.signals import BotFreed, RoomFreed, RunEnded
from watchbill.engine.state import Outcome, PendingCall
from watchbill.engine.watch import batch
from watchbill.times import wording
from watchbill.values import Failure, Json, MessageKind, ModelReply

_OUTCOMES: dict[str, Outcome] = {
    "quiet": "quiet",
    "notified": "notify",
    "acted": "act",
    "blocked": "escalation-blocked",
    "failed": "failed",
    "stopped": "stopped",
}


class RunMachine(FollowingActions):
    chart = RunChart
    reply: ModelReply
    model_failed = False
    slept = timedelta()
    finding = ""

    def moment(self) -> datetime | None:
        run = self.document
        return min(self.stalls_at, self.time_runs_out_at) if run.working_since else run.resume_at

    def receive(self, result: Result) -> None:
        run, value = self.document, result.value
        tighten(self.context, run)
        if isinstance(result.effect, CallModel):
            if isinstance(value, Billed):
                run.cost += value.cost
                run.tokens += value.reply.input_tokens + value.reply.output_tokens
            value = models.take_reply(self.context, result.effect.model, result)
            self.model_failed = result.failure is not None
        self.failure = value if isinstance(value, Failure) else result.failure or self._too_big(value)
        if self.failure:
            self.send("errored")
        elif isinstance(result.effect, ListTools):
            self.listed = value
            self.send("tools_listed")
        elif run.state == "thinking":
            self.reply = value
            self.send("replied")
        else:
            self.returned = value
            self.send("returned")

    def _too_big(self, value: object) -> Failure | None:
        text, calls = (value.text, value.calls) if isinstance(value, ModelReply) else (value, ())
        size = (len(text) if isinstance(text, str) else 0) + sum(len(str(call.arguments)) for call in calls)
        if size > self.limits.max_text:
            return Failure(f"An answer of {size} characters is over the limit of {self.limits.max_text:,}.")
        if len(calls) > self.limits.max_calls_per_reply:
            return Failure(f"The model asked for {len(calls)} tool calls at once, which is over the limit.")
        return None

    def bot_freed(self) -> None:
        run = self.document
        if run.state != "queued" or not self.busy():
            self.context.memory.waiting_for_bot[run.bot or ""].pop((run.table, run.id), None)
            self.send("go")

    # Working and waiting

    def wait_for_bot(self) -> None:
        run = self.document
        self.context.memory.waiting_for_bot[run.bot or ""][run.table, run.id] = None

    def wait_for_room(self) -> None:
        self.context.memory.waiting_for_room[self.document.id] = None

    def occupy_bot(self) -> None:
        run = self.document
        self.context.memory.working[run.bot][run.id] = run
        run.working_since = run.active_at = self.now
        if run.started is None:
            run.started = self.now
            self.context.record("run_started", self.tags(), items=list(run.items))

    def release_bot(self) -> None:
        run, context = self.document, self.context
        assert run.working_since
        context.cancel((run.table, run.id))
        context.memory.working[run.bot].pop(run.id, None)
        run.worked_seconds += max(0.0, (self.now - run.working_since).total_seconds())
        run.working_since = run.active_at = None
        if run.id in context.memory.executing:
            context.memory.executing.remove(run.id)
            context.signals.append(RoomFreed())
        if run.bot:
            context.signals.append(BotFreed(run.bot))

    def note_activity(self) -> None:
        self.document.active_at = self.now

    def discount_sleep(self) -> None:
        run = self.document
        assert run.working_since and run.active_at
        run.working_since = min(run.working_since + self.slept, self.now)
        run.active_at = min(run.active_at + self.slept, self.now)

    def excuse_interruption(self) -> None:
        self.document.crashes -= 1

    def pick_up(self) -> None:
        self.document.crashes += 1

    def wait_to_retry(self) -> None:
        assert self.failure
        usual = self.limits.rate_limit_wait if self.failure.kind == "rate_limit" else self.limits.retry_wait
        self.document.retried = True
        self.document.resume_at = self.now + (
            timedelta(seconds=self.failure.wait) if self.failure.wait else usual
        )

    def wait_for_attempt(self) -> None:
        run, retry = self.document, self.retry
        assert retry
        growth = retry.factor ** min(run.attempts, 64)
        spread = 1 + retry.jitter * (
            2 * fraction(self.context.tables.home.identity, run.id, run.attempts) - 1
        )
        seconds = min(retry.wait.total_seconds() * growth * spread, retry.max_wait.total_seconds())
        run.attempts += 1
        run.resume_at = self.now + timedelta(
            seconds=max(round(seconds), (self.failure and self.failure.wait) or 0)
        )

    def wait_for_reset(self) -> None:
        assert self.failure
        self.document.limit_waits += 1
        self.document.resume_at = self.now + timedelta(seconds=self.failure.wait or 1)

    def _stall(self) -> Failure:
        return Failure(f"It stalled: no activity for {wording.duration(self.stall)}.", "transient")

    def abandon_step(self) -> None:
        self.failure, self.model_failed = self._stall(), self.document.state == "thinking"
        self.then("errored")

    def abandon_work(self) -> None:
        self.failure = self._stall()
        self.then("cut_off")

    # The work

    def execute(self) -> None:
        run, spec = self.document, self.spec
        self.context.memory.executing.add(run.id)
        slot = (run.slot or run.created).astimezone(self.context.zone_of(spec) if spec else self.context.zone)
        arguments = {
            "routine": run.routine,
            "run": run.id,
            "events": run.events,
            "slot": slot.isoformat(timespec="seconds"),
        }
        if run.step and (effect := self.step_effect(arguments)):
            self.request(effect)
        elif not run.step and spec and run.routine and (spec.command or spec.call):
            self.request(Execute(run.routine, spec.command, spec.call, arguments, pass_env=spec.pass_env))
        else:
            self.failure = Failure("Its routine no longer has a command or a call.")
            self.then("errored")

    def call_model(self) -> None:
        run = self.document
        assert run.model
        run.steps += 1
        run.active_at = self.now
        self.context.record("model_call", self.tags(), model=run.model)
        self.request(
            CallModel(
                model=run.model,
                purpose=run.kind,
                routine=run.routine,
                bot=run.bot,
                items=tuple(run.items),
                thread=run.thread,
                run=run.id,
                step=run.step,
                tools=tuple(self.context.memory.tools.get(run.id, ())),
                schema=batch.ANSWER_SCHEMA if run.kind == "watch" else None,
            )
        )

    def note_reply(self) -> None:
        run, reply = self.document, self.reply
        run.retried, run.active_at = False, self.now
        for call in reply.calls:
            run.calls_made += 1
            run.calls.append(
                PendingCall(id=call.id, number=run.calls_made, name=call.name, arguments=call.arguments)
            )
        line: Json = {"text": reply.text, "calls": [*map(asdict, reply.calls)]}
        if reply.calls and reply.reasoning:
            line["reasoning"] = reply.reasoning
        self.context.write(run.thread, run=run.id, role="assistant", **line)
        self.text = None if reply.calls else reply.text
        run.last_reply = quotable(run, reply.text) or run.last_reply

    def note_output(self) -> None:
        self.text = self.finding = self.returned.strip()
        self.silence = "step" if self.document.step else answers.task_silence(self.text)
        if self.document.resumes:
            self.context.write(self.document.thread, run=self.document.id, role="assistant", text=self.text)

    def _unquoted(self, text: str) -> str:
        """Of the mail that it can have read: what it was handed, and what the brief shows."""
        items, kept = self.document.items, self.context.tables.mail
        readable = (
            mail
            for key, mail in self.context.memory.mail.items()
            if mail.id in items or (key in kept and kept[key].shown_at)
        )
        return without_quotations(text, readable)

    def accept_answer(self) -> None:
        run, spec, text = self.document, self.spec, (self.text or "").strip()
        if run.read_and_draft and run.kind in ("task", "heartbeat"):
            self.text = text = self._unquoted(text)
        self.finding = text
        if run.kind == "watch":
            answer = answers.read_json(text, batch.WatchAnswer)
            assert answer
            batch.respell(self.context, run, answer)
            for pick in answer.important:
                pick.reason = self._unquoted(pick.reason) if pick.id in run.items else ""
            for prep in answer.preps:
                prep.text = self._unquoted(prep.text) if prep.id in run.items else ""
            self.text = batch.settle(self.context, run, answer)
            self.silence = "" if self.text else "nothing-new"
        elif run.step:
            self.silence = "step"
        elif run.kind == "draft":
            self.text, self.silence = "", "draft"
        elif run.kind == "heartbeat" and spec:
            self.finding, self.silence = answers.heartbeat_finding(
                text, spec.sentinel, self.limits.shortest_finding
            )
            self.silence = self.silence or ("repeat" if self._sent_lately() else "")
        elif run.kind not in ("chat", "assignment"):
            self.silence = answers.task_silence(text)
        if run.changes and not run.step:
            self.text = self.finding = "\n".join([*([] if self.silence else [text, ""]), *run.changes])
            run.changes, self.silence = [], ""

    def _sent_lately(self) -> bool:
        routine = self.context.tables.routines.get(self.document.routine or "")
        last = routine and routine.last_finding
        return bool(
            last and last[0] == digest(self.finding) and self.now - last[1] < self.limits.repeat_finding
        )

    def notify(self, text: str, *, may_be_silent: bool) -> None:
        self.finding = text.strip()
        self.silence = answers.task_silence(text) if may_be_silent or not self.finding else ""
        self.send("notify")

    def deliver(self) -> None:
        """An answer goes to whoever waits for it, and a watch's findings go out as it settles them."""
        run, spec = self.document, self.spec
        kind: MessageKind = "act" if run.wrote else "notify"
        # Whoever asked stopped waiting when the conversation parked or failed.
        unawaited = run.has_parked or run.resumes is not None
        if run.kind == "report" or (run.kind == "chat" and unawaited and not run.for_guest):
            tell(
                self.context,
                kind,
                f"{run.bot} says",
                self.finding,
                link=f"/threads/{run.thread}",
                **self.tags(),
            )
        if run.kind not in ("task", "heartbeat", "workflow") or not (spec and run.routine):
            return
        run.told_person = True
        if not entries.add_result(
            self.context, run.routine, self.finding, instead_of_message=spec.deliver == "brief"
        ):
            tell(
                self.context,
                kind,
                spec.title or run.routine,
                self.finding,
                link=f"/routines/{run.routine}",
                **self.tags(),
            )
        if run.bot and not run.read_and_draft:
            bots.note_told(self.context, run.bot, run.routine, self.finding, confined=run.confined)

    # Endings

    def fail_on_daily_cap(self) -> None:
        cause = f"The home has spent its daily cap of ${self.context.config.daily_cost:g}."
        self.failure = Failure(cause, remedy="Raise daily_cost, or wait until tomorrow.")

    def fail_on_removal(self) -> None:
        self.failure = Failure(f"Its {self.removed()} is no longer in the config.", remedy="Start a new run.")

    def fail_on_agent(self) -> None:
        run = self.document
        allow = "" if run.for_guest else ', or allow it with access = "grant"'
        cause = f"{run.model} is an agent that cannot be confined, so it gets no text from outside the home."
        self.failure = Failure(cause, remedy=f"Use another model{allow}.")

    def fail_on_cut_off(self) -> None:
        run = self.document
        cause = self.failure.cause if self.failure else "The service stopped while it ran."
        remedy = (
            ""
            if run.step or not run.routine
            else f"See what it did, and repeat it with `watchbill run {run.routine}` if need be."
        )
        run.doubtful.append(run.id)
        self.failure = Failure(f"{cause} Its result is unknown, so it was not repeated.", remedy=remedy)

    def fail_on_budget(self) -> None:
        self.failure = Failure(self.overspent())

    def fail_on_answer(self) -> None:
        self.failure = Failure("The model's answer was not the JSON that was asked for.")

    def fail_on_steps(self) -> None:
        self.failure = Failure(f"It made {self.document.steps} model calls without finishing.")

    def fail_on_time_limit(self) -> None:
        self.failure = Failure(f"It worked for {wording.duration(self.time_limit)}, which is its limit.")

    def fail_on_second_crash(self) -> None:
        self.failure = Failure("A crash cut it off twice, so it was not picked up again.")

    def fail_on_unknown_result(self) -> None:
        assert self.failure
        unknown = f"The result of {self.call.name} is unknown, so it was not repeated."
        self.document.doubtful.append(self.call_id)
        self._close_call(unknown)
        self.failure = Failure(f"{self.failure.cause} {unknown}")

    def finish(self) -> None:
        run, context = self.document, self.context
        outcome = _OUTCOMES[run.state]
        failure = self.failure if outcome == "failed" else None
        # Only a run's thread keeps an answer that failed.
        text = (self.text or "") if outcome in ("quiet", "notify", "act") else ""
        context.memory.tools.pop(run.id, None)
        context.memory.runs_ended += run.kind in ("task", "heartbeat", "workflow")
        context.memory.brief_stale |= bool(run.asked)
        fields: Json = {"outcome": outcome, "cost": run.cost, "tokens": run.tokens}
        if failure:
            fields["cause"] = failure.cause
        context.record("run_ended", self.tags(), **fields)
        started = (run.started or self.now).isoformat()
        context.output.history.append(
            {
                "at": context.stamp,
                "type": "run",
                **self.tags(),
                "kind": run.kind,
                "thread": run.thread,
                "started": started,
                **fields,
                "text": text,
            }
        )
        if run.changes:
            tell(
                context,
                "notify",
                f"{run.bot} changed routines",
                "\n".join(run.changes),
                **tags_of(run.routine, run.bot, run=run.id),
            )
        if failure and run.model and self.model_failed:
            models.note_given_up(context, run.model, failure)
        if run.kind == "workflow":
            self.clear_stranding()
        finding = digest(self.finding) if run.kind == "heartbeat" and outcome == "notify" else ""
        too_long = bool(failure and failure.kind == "too_long" and run.kind == "watch" and len(run.items) > 1)
        context.signals.append(RunEnded(run, outcome, text, failure, self.silence, finding, too_long))
