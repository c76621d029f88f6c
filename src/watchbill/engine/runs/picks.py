"""A watch's answer, and which of its items it means. Models respell ids, shorten them, and invent them."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Self

from pydantic import BaseModel, model_validator

from watchbill.engine import events
from watchbill.engine.answers import FLAG, TEXT, object_schema, one_line, read_json
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries.batch import handed_to
from watchbill.engine.queries.watch import in_ledger
from watchbill.engine.state import Run
from watchbill.engine.view import View
from watchbill.times import wording

ALIKE = 0.85
MAX_PREP = 2_000
ANSWER_SCHEMA = object_schema(
    important={"type": "array", "items": object_schema(id=TEXT, reason=TEXT, needs_reply=FLAG)},
    preps={"type": "array", "items": object_schema(id=TEXT, text=TEXT)},
)


class _Answered(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, value: object) -> object:
        return (
            {key: each for key, each in value.items() if each is not None}
            if isinstance(value, dict)
            else value
        )


class Pick(_Answered):
    id: str
    reason: str = ""
    needs_reply: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_bare_id(cls, value: object) -> object:
        return {"id": value} if isinstance(value, str) else value


class Prep(BaseModel):
    id: str
    text: str


class WatchAnswer(_Answered):
    quiet: bool = False
    important: list[Pick] = []
    preps: list[Prep] = []

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        # Any other JSON object must not pass for "nothing important".
        if not self.quiet and not self.model_fields_set - {"quiet"}:
            raise ValueError("neither quiet nor a list")
        return self


def _bare(id: str) -> str:
    return id.strip().casefold().removeprefix("mailto:").strip("<>[]'\"` ")


def meant(named: str, handed: Collection[str]) -> str | None:
    """None if it fits no item, or several."""
    if named in handed:
        return named
    bare, ids = _bare(named), {id: _bare(id) for id in handed}
    alike = get_close_matches(bare[:500], set(ids.values()), cutoff=ALIKE)
    for fitting in (
        [id for id, other in ids.items() if other == bare],
        [id for id, other in ids.items() if other.partition("@")[0] == bare],
        [id for id, other in ids.items() if other in alike],
    ):
        if fitting:
            return fitting[0] if len(fitting) == 1 else None
    return None


def read(view: View, run: Run) -> WatchAnswer:
    """Gives each pick and prep the id of the item that it means. An earlier mail's id is no slip."""
    answer, items = read_json((run.ending.text or "").strip(), WatchAnswer), run.work.items
    assert answer
    earlier = in_ledger(view, f"seen/{run.work.reader}", (pick.id for pick in answer.important))
    answer.important = [pick for pick in answer.important if pick.id in items or pick.id not in earlier]
    named: list[Pick | Prep] = [*answer.important, *answer.preps]
    for each in named:
        each.id = meant(each.id, items) or each.id
    return answer


def verdicts(view: View, run: Run) -> Outputs:
    """For every item that the run was handed, and no other."""
    answer: WatchAnswer = run.ending.value
    picks, handed = {pick.id: pick for pick in answer.important}, handed_to(view, run)
    preps = {prep.id: prep.text.strip()[:MAX_PREP] for prep in answer.preps}
    # After a pick that fits none, the rest are in doubt. Bulk mail only is if there is no other.
    rest = (
        []
        if picks.keys() <= set(run.work.items)
        else [each for each in handed.mails if each.item not in picks]
    )
    doubtful = [kept for kept in rest if kept.content and not kept.content.automated] or rest
    for kept in handed.mails:
        if pick := picks.get(kept.item):
            yield events.Judged(
                kept.id, True, pick.needs_reply, one_line(pick.reason) or "Picked as important"
            )
        else:
            yield events.Judged(kept.id, False, in_doubt=kept in doubtful)
    yield from (events.Prepared(kept.id, preps.get(kept.item, "")) for kept in handed.meetings)


def counted(view: View, run: Run) -> str:
    """What it found, or "" if nothing."""
    given = list(verdicts(view, run))
    picked = sum(isinstance(each, events.Judged) and each.important for each in given)
    prepared = sum(isinstance(each, events.Prepared) and bool(each.prep) for each in given)
    found = ((picked, "important mail"), (prepared, "meeting prep"))
    return ", ".join(wording.count(number, noun) for number, noun in found if number)
