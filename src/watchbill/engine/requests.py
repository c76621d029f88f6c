"""What waits for a person's decision: parked runs' calls, and workflows' questions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from watchbill.engine.context import Context, tags_of
from watchbill.engine.delivery import tell
from watchbill.engine.state import Run
from watchbill.errors import InputError, Refused
from watchbill.values import Json, MessageKind

MAX_SHOWN = 1_500
"""Characters of a request in a notification. The page and the API show all of it."""


@dataclass(frozen=True, slots=True)
class Request:
    ref: str
    run: Run
    text: str
    wants_words: bool
    expires: datetime | None
    tool: str = ""
    arguments: Json = field(default_factory=dict)


def requests(context: Context) -> Iterator[Request]:
    for run in context.tables.runs.values():
        if run.ref and not run.calls:
            yield Request(run.ref, run, run.asked, False, run.resume_at)
        elif run.ref:
            call = run.calls[0]
            yield Request(
                run.ref, run, run.asked, call.name == "ask_person", run.resume_at, call.name, call.arguments
            )
        elif instance := context.tables.instances.get(run.id):
            for step in instance.steps:
                if step.ref:
                    yield Request(step.ref, run, step.asked, step.kind == "ask", step.expires)


def put_to_person(
    context: Context,
    run: Run,
    kind: MessageKind,
    ref: str,
    asked: str,
    expires: datetime,
    *,
    wants_words: bool,
) -> None:
    context.memory.brief_stale = True
    shown = asked if len(asked) <= MAX_SHOWN else f"{asked[:MAX_SHOWN]}… (cut short; the page shows it all)"
    how = f'watchbill answer {ref} "…"' if wants_words else f"watchbill approve {ref}"
    tell(
        context,
        kind,
        f"{run.routine or run.bot} asks",
        f"{shown}\nChoose: {how}, or watchbill deny {ref}",
        ref=ref,
        link=f"/approvals/{ref}",
        expires=expires,
        **tags_of(run.routine, run.bot, run=run.id),
    )


def nothing_waits(ref: str) -> Refused:
    return Refused(f"Nothing waits at {ref[:80]}: it was decided already, has expired, or never existed.")


def wrong_decision(ref: str, decision: str) -> InputError:
    wanted = "an answer" if decision == "approve" else "an approval"
    return InputError(f"{ref} waits for {wanted}. Give that, or deny it.")
