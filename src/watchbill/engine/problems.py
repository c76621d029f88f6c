"""The one list of problems, by the `problem` chart. Other concerns signal trouble, and its end."""

from datetime import datetime

from watchbill.charts.problem import ProblemChart
from watchbill.engine.context import Context, tags_of
from watchbill.engine.delivery import tell
from watchbill.engine.inputs import CloseProblem, ConfigRefused, Prune
from watchbill.engine.machine import Concern, Machine
from watchbill.engine.signals import Advised, Configured, Mended, Switched, Trouble
from watchbill.engine.state import Problem
from watchbill.errors import NotFound, Refused
from watchbill.values import Json

MAX_DETAILS = 20


class ProblemMachine(Machine[Problem]):
    chart = ProblemChart
    trouble: Trouble
    advice = ""

    def tags(self) -> Json:
        return tags_of(problem=self.document.id)

    def moment(self) -> datetime | None:
        return self.document.until

    def send(self, event: str | None) -> bool:
        taken = super().send(event)
        self.context.memory.brief_stale |= taken
        return taken

    def needs_message(self) -> bool:
        return self.document.notice == "message"

    def lasts(self) -> bool:
        return self.document.kind in ("frozen", "config", "stranded")

    def subject_gone(self) -> bool:
        context, subject = self.context, self.document.subject
        match self.document.kind:
            case "source" | "unreadable":
                return subject not in _sources_in_use(context)
            case "unsorted":
                return not _sources_in_use(context)
            case "model":
                return subject not in context.config.models
            case "channel":
                waiting = (each.channel for each in context.tables.deliveries.values())
                return subject not in context.config.channels and subject not in waiting
            case "failed" | "missed" | "loop" | "unfinished" | "instance":
                return subject not in context.tables.routines
            case "clock":
                return not any(
                    routine.next_slot and routine.last_slot and routine.last_slot > self.now
                    for routine in context.tables.routines.values()
                )
        return False

    def tell_person(self) -> None:
        problem = self.document
        tell(self.context, "failure", problem.what, problem.text, routine=problem.routine, link="/problems")

    def count_again(self) -> None:
        problem, trouble = self.document, self.trouble
        problem.advice = problem.advice if problem.cause == trouble.cause else ""
        problem.what, problem.cause, problem.fix = trouble.what, trouble.cause, trouble.fix
        problem.count, problem.last, problem.until = problem.count + 1, self.now, trouble.until
        problem.details = list(dict.fromkeys([*problem.details, *trouble.details]))[-MAX_DETAILS:]

    def note_advice(self) -> None:
        self.document.advice = self.advice


def _sources_in_use(context: Context) -> set[str]:
    config, tables = context.config, context.tables
    probed = config.sources_of(config.proactive_bot, ("mail", "calendar")) if tables.setup.trouble else []
    watches = (tables.routines.get(name) for name, spec in context.specs.items() if spec.checks)
    return {
        *probed,
        *(
            source
            for watch in watches
            if watch and watch.state != "paused"
            for source in config.sources_of(context.owner_of(watch), context.specs[watch.id].checks)
        ),
    }


concern = Concern({Problem.table: ProblemMachine})


@concern.on(Trouble)
def _happened(context: Context, trouble: Trouble) -> None:
    id = f"{trouble.kind}:{trouble.subject}"
    problem = context.tables.problems.get(id) or Problem(
        id=id,
        kind=trouble.kind,
        subject=trouble.subject,
        what=trouble.what,
        cause=trouble.cause,
        fix=trouble.fix,
        since=context.now,
        last=context.now,
        routine=trouble.routine,
        notice=trouble.notice,
        details=list(trouble.details[-MAX_DETAILS:]),
        until=trouble.until,
    )
    machine = ProblemMachine(context, problem)
    machine.trouble = trouble
    machine.send("happened")


@concern.on(Mended)
def _mended(context: Context, mended: Mended) -> None:
    if problem := context.tables.problems.get(f"{mended.kind}:{mended.subject}"):
        ProblemMachine(context, problem).send("mended")


@concern.on(Advised)
def _advised(context: Context, signal: Advised) -> None:
    problems = context.tables.problems
    if problem := problems.get(f"failed:{signal.routine}") or problems.get(f"unfinished:{signal.routine}"):
        machine = ProblemMachine(context, problem)
        machine.advice = signal.advice
        machine.send("advised")


@concern.on(CloseProblem)
def _close(context: Context, command: CloseProblem) -> Json:
    problem = context.tables.problems.get(command.problem.strip())
    if problem is None:
        raise NotFound(f"There is no open problem {command.problem[:80]!r}. `watchbill problems` lists them.")
    if not ProblemMachine(context, problem).send("close"):
        raise Refused(f"That still holds, and would not be listed again. {problem.fix}")
    return {"closed": problem.id}


@concern.on(ConfigRefused)
def _config_refused(context: Context, refusal: ConfigRefused) -> None:
    what = "The config was refused, so the last good one runs."
    context.signals.append(Trouble("config", "file", what, refusal.cause, "Correct the file, and save it."))


def _review(context: Context, _: object) -> None:
    for problem in list(context.tables.problems.values()):
        ProblemMachine(context, problem).send("reconfigured")


concern.handlers += [(kind, _review) for kind in (Configured, Switched, Prune)]
