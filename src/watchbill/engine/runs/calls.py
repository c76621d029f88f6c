"""The `run` chart's actions around tools: offering them, calling, refusing, and asking the person."""

import json
from collections.abc import Sequence

from watchbill.engine import bots, tools
from watchbill.engine.context import tags_of
from watchbill.engine.effects import CallTool, ListTools
from watchbill.engine.inputs import Resolve
from watchbill.engine.records import record
from watchbill.engine.requests import put_to_person
from watchbill.engine.runs.guards import RunGuards
from watchbill.engine.signals import HandOn, RunEnded
from watchbill.engine.state import Traits
from watchbill.values import Failure, Json, MessageKind, ToolSpec


class CallActions(RunGuards):
    listed: Sequence[ToolSpec] = ()
    returned = ""
    resolution: Resolve
    handed_back: RunEnded

    def tags(self) -> Json:
        run = self.document
        return tags_of(run.routine, run.bot, run=run.id, step=run.step, instance=run.step and run.parent)

    def list_tools(self) -> None:
        run = self.document
        assert run.bot
        if run.read_and_draft or self.runs_agent():
            self.then("tools_listed")
        else:
            self.request(ListTools(run.bot))

    def offer_tools(self) -> None:
        run = self.document
        outside = [spec for spec in self.listed if spec.name not in tools.BUILT_IN]
        specs = [
            *tools.built_in_for(self.context, run),
            *(s for s in outside if run.may_schedule or not s.schedules),
        ]
        run.tools = {
            spec.name: Traits(writes=spec.writes, needs_approval=spec.needs_approval) for spec in specs
        }
        # The run knows the tools above its grant too, so that a call to one is refused for the right reason.
        may_write = run.read_and_draft or run.grant in ("review", "act")
        self.context.memory.tools[run.id] = [
            spec
            for spec in specs
            if (may_write or not spec.writes) and (self.may_park() or not spec.needs_approval)
            if not self.runs_agent()
        ]

    def do_without_tools(self) -> None:
        run, failure, self.failure = self.document, self.failure, None
        assert failure
        why = record("cause", text=failure.cause)
        text = f"Your tool servers cannot be had, so this turn runs without them. {why}"
        self.context.write(run.thread, run=run.id, role="system", text=text)
        run.active_at = self.now
        self.offer_tools()

    def _record_call(self, result: str, **detail: str) -> None:
        # An invented name is the model's own text, and could be a mail's.
        name = self.call.name if tools.is_plain_name(self.call.name) else "(malformed)"
        self.context.record("tool_call", self.tags(), tool=name, result=result, **detail)

    def _close_call(self, text: str) -> None:
        run = self.document
        self.context.write(run.thread, run=run.id, role="tool", call_id=run.calls.pop(0).id, text=text)

    def refuse_call(self) -> None:
        reason = self.refusal()
        self.document.refused = True
        self._record_call("refused", reason=reason)
        self._close_call(f"Refused. {reason}")

    def deny_all_calls(self) -> None:
        while self.document.calls:
            self._record_call("refused", reason="The run may not ask the person.")
            self._close_call("Denied: this run may not ask the person.")

    def call_tool(self) -> None:
        run, call = self.document, self.call
        assert run.bot
        run.active_at = self.now
        # An approval covers one attempt at a write. A read is safe to try again.
        call.approved &= not self.call_writes()
        self._record_call("ran")
        outcome = (
            tools.perform(self.context, run, call)
            if call.name in tools.BUILT_IN
            else CallTool(run.bot, call.name, call.arguments)
        )
        if isinstance(outcome, str):
            self.returned = outcome
            self.then("returned")
        else:
            self.request(outcome)

    def hand_on(self) -> None:
        self.document.handed_on = True
        self._record_call("ran")
        self.context.signals.append(HandOn(self.document))

    def add_spending(self) -> None:
        run, work = self.document, self.handed_back.run
        run.cost, run.tokens, run.awaits = run.cost + work.cost, run.tokens + work.tokens, None
        run.wrote, run.refused = run.wrote or work.wrote, run.refused or work.refused

    def note_handed_back(self) -> None:
        ended = self.handed_back
        work, cause = ended.run, ended.failure and ended.failure.cause
        self.add_spending()
        self._close_call(record("result", bot=work.bot, outcome=ended.outcome, text=ended.text, error=cause))
        self.go_on()

    def note_tool_result(self) -> None:
        run = self.document
        run.active_at = self.now
        run.wrote |= self.traits.writes
        tools.completed(self.context, run, self.call)
        self._close_call(self.returned)

    def note_unknown_result(self) -> None:
        self.document.crashes += 1
        self.document.doubtful.append(self.call_id)
        self._close_call("The service stopped during this call, and its result is unknown. Do not repeat it.")

    def ask_person(self) -> None:
        if self.call_is_question():
            self._park("question", tools.AskPerson.model_validate(self.call.arguments).wording())
        elif self.call_follows_outside_text():
            why = "I have read text from outside the home, which may be what asks for it."
            self._park("review", f"May I call {self._call_text()}? {why}")
        else:
            self._park("review" if self.call_writes() else "question", f"May I call {self._call_text()}?")

    def ask_to_run_again(self) -> None:
        run = self.document
        run.calls_made += 1
        cut_off = f"The service stopped during the step {run.step} of {run.routine}, instance {run.parent}."
        self._park("review", f"{cut_off} It may or may not have happened. Run it again?")

    def note_repeat(self) -> None:
        self._note_decision("approved", self.resolution.by)
        self.go_on()

    def give_up_repeat(self) -> None:
        expired = self.reached(self.document.resume_at)
        self._note_decision(*(("expired", "nobody") if expired else ("denied", self.resolution.by)))
        self.failure = Failure(
            "The service stopped while it ran. Its result is unknown, and it was not repeated."
        )

    def ask_to_repeat(self) -> None:
        run = self.document
        run.crashes += 1
        run.wrote = True  # It may have, so the run must not end as if it had only read.
        run.doubtful.append(self.call_id)
        run.calls_made += 1
        self.call.number = run.calls_made
        cut_off = f"The service stopped while calling {self._call_text()}."
        self._park("review", f"{cut_off} It may or may not have happened. Call it again?")

    def _call_text(self) -> str:
        return f"{self.call.name} with {json.dumps(self.call.arguments, ensure_ascii=False)}"

    def _park(self, kind: MessageKind, asked: str) -> None:
        run = self.document
        run.asked, run.resume_at = asked, self.now + self.limits.approval_expiry
        run.has_parked = True
        if run.calls:
            self._record_call("parked", ref=run.ref)
        if run.bot and run.routine:
            bots.note_told(self.context, run.bot, run.routine, asked, confined=run.confined)
        put_to_person(
            self.context, run, kind, run.ref, asked, run.resume_at, wants_words=self.call_is_question()
        )

    def _note_decision(self, decision: str, by: str) -> None:
        run = self.document
        self.context.record("decision", self.tags(), ref=run.next_ref, decision=decision, by=by)
        self.context.memory.brief_stale = True
        run.asked = ""

    def _unpark(self, decision: str, by: str) -> None:
        self._note_decision(decision, by)
        self.go_on()

    def go_on(self) -> None:
        self.document.resume_at = None
        self.then("go")

    def note_approval(self) -> None:
        self._unpark("approved", self.resolution.by)
        self.call.approved = True

    def note_answer(self) -> None:
        self._unpark("answered", self.resolution.by)
        self._close_call(f"The person answered: {self.resolution.text}")

    def note_denial(self) -> None:
        self._unpark("denied", self.resolution.by)
        self._deny(f"The person denied this. {self.resolution.text}".strip())

    def note_expiry(self) -> None:
        self._unpark("expired", "nobody")
        self._deny("The person did not answer in time, so this is denied.")

    def _deny(self, text: str) -> None:
        self.document.refused = True
        self._record_call("refused", reason="It was denied.")
        self._close_call(text)
