"""What other concerns put into the brief: results, and counts of work done."""

from collections.abc import Callable

from watchbill.engine.context import BRIEF_READER, Context
from watchbill.engine.state import Entry

MAX_ENTRIES = 50
MAX_RESULT, MAX_ONLY_COPY = 300, 4_000


def thread_of(bot: str) -> str:
    return f"brief-{bot}"


def _checks_runs(context: Context) -> bool:
    watch = context.watch_of(BRIEF_READER)
    return watch is not None and "runs" in context.specs[watch.id].checks


def add_result(context: Context, routine: str, text: str, *, instead_of_message: bool) -> bool:
    """Says whether the row stands for the message. While the brief is off it cannot, or the text is lost."""
    only_copy = instead_of_message and context.watch_of(BRIEF_READER) is not None
    if only_copy or _checks_runs(context):
        brief = context.tables.save(context.tables.brief)
        length = MAX_ONLY_COPY if only_copy else MAX_RESULT
        rest = f" (`watchbill runs {routine} --json` has it all.)" if only_copy else ""
        shown = text if len(text) <= length else f"{text[:length]}…{rest}"
        entry = Entry(at=context.now, kind="row" if only_copy else "copy", text=shown, routine=routine)
        older = [other for other in brief.results if other.kind == "row" or other.routine != routine]
        keep_results(context, [*older, entry], lambda _: True)
    return only_copy


def keep_results(context: Context, entries: list[Entry], stays: Callable[[Entry], bool]) -> None:
    """A result that has to go before the owner could see it is counted, so the brief can say where it is."""
    brief = context.tables.save(context.tables.brief)
    brief.results = [entry for entry in entries if stays(entry)][-MAX_ENTRIES:]
    for entry in entries:
        if is_unseen(context, entry) and not any(entry is kept for kept in brief.results):
            brief.unseen[entry.routine] = brief.unseen.get(entry.routine, 0) + 1
            brief.unseen_at = context.now
    context.memory.brief_stale = True


def is_unseen(context: Context, entry: Entry) -> bool:
    visit = context.tables.home.last_visit
    return entry.kind == "row" and (visit is None or visit < entry.at)


def count_done(context: Context, what: str) -> None:
    done = context.tables.save(context.tables.home).done_since_visit
    done[what] = done.get(what, 0) + 1
