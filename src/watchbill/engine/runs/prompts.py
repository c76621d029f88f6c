"""The system prompt of a run."""

from watchbill.engine.queries.bots import lately_told
from watchbill.engine.queries.chiefs import is_room
from watchbill.engine.records import FENCE_RULE, record
from watchbill.engine.state import Run
from watchbill.engine.view import View

NOTHING_NEW = "NOTHING NEW"

_TASK = (
    "You are doing scheduled work, and nobody is watching. Your last message is sent to the person. "
    f"If there is nothing to report, answer only {NOTHING_NEW}."
)
_OWN_WORDS = (
    "Tell what a mail says in your own words. Your last message is stored, so quotations are cut from it."
)
_CHAT = (
    "You are talking with the person. Create, change, pause or delete a routine only when they ask for it."
)
_DRAFT = "Write a short reply to the mail in the person's voice, and save it with save_draft. It is not sent."
_WATCH = (
    "Sort the person's mail and prepare their meetings. Answer only JSON: "
    '{"important":[{"id":"<mail id>","reason":"<short, no quotation>","needs_reply":true}],'
    '"preps":[{"id":"<meeting id>","text":"<what to know>"}]}. '
    'Skip newsletters and what can wait. If none is left: {"quiet":true}. read_mail gives "more".'
)
_BY_KIND = {
    "task": _TASK,
    "chat": _CHAT,
    "draft": _DRAFT,
    "step": "You are doing one step of a workflow, and nobody is watching. Your last message is its result.",
    "watch": _WATCH,
    "report": "You are your team's chief, and look at its problems. Nobody is watching.",
    "assignment": "A chief has handed you this work. Your last message goes back to that chief.",
}
QUOTED = 600
"""Characters of a request or a reply in a report."""


def quotable(run: Run, text: str) -> str:
    """What a report to its chief may quote. It is stored, so a run that holds mail has none."""
    return "" if run.permit.confined or run.permit.outside_text or run.kind == "watch" else text[:QUOTED]


def system_prompt(view: View, run: Run) -> str:
    assert run.bot
    now = f"It is {view.now.astimezone(view.zone):%A %Y-%m-%d %H:%M} ({view.zone})."
    if run.work.slot and view.now - run.work.slot > view.limits.on_time:
        slot = run.work.slot.astimezone(view.zone)
        now += f" This run is late: it is for the slot of {slot:%A %Y-%m-%d %H:%M}."
    if run.kind == "heartbeat":
        assert run.routine
        sentinel = view.specs[run.routine].sentinel
        return f"Go through the checklist. If nothing is worth saying now, answer only {sentinel}. {now}"
    parts = [
        f"You are {run.bot}. {now}",
        view.config.bots[run.bot].instructions,
        _BY_KIND[run.kind],
        _OWN_WORDS if run.permit.confined and run.kind in ("task", "step") else "",
        "Several bots share this thread." if is_room(run.thread) else "",
        FENCE_RULE,
    ]
    if not run.permit.read_and_draft:
        bot = view.bot(run.bot)
        parts += [record("memory", note=note) for note in bot.notes]
        if run.kind == "chat" and run.permit.may_schedule:
            told_lately = lately_told(view, run.bot, with_outside_text=run.permit.outside_text)
            parts += [record("told-the-person", **told) for told in told_lately]
    return "\n".join(filter(None, parts))
