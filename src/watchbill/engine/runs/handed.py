"""The `run` chart's actions on the mail and the meetings that its events are about, or that it has read."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from watchbill.engine import effects
from watchbill.engine.common import found
from watchbill.engine.events import Event
from watchbill.engine.inputs import Result
from watchbill.engine.outputs import Line, Outputs
from watchbill.engine.records import found_mail_record, found_meeting_record, record, unread_record, within
from watchbill.engine.runs.events import LookedUp
from watchbill.engine.runs.tools.looking import note_mails, recalled_mail, sources_for
from watchbill.engine.state import NamedEvent, Run
from watchbill.engine.view import View
from watchbill.values import Mail

LONGEST, SHORTEST = 8_000, 200
"""Characters of each one's text. They share half of `limits.max_text`."""


def _events_of(view: View, run: Run) -> list[NamedEvent]:
    allowed = sources_for(view, run, "mail", "calendar")
    return [each for each in found(view.tables.named_events, *run.work.event_ids) if each.source in allowed]


def read_items(view: View, run: Run, _: Event) -> Outputs:
    """Memory has them, unless the service has stopped since."""
    recall: dict[str, dict[str, str]] = {}
    readings: list[effects.Reading] = []
    for event in (each for each in _events_of(view, run) if each.content is None):
        if "mail" in event.data:
            recall.setdefault(event.source, {})[event.data["mail"]] = event.locator
        else:
            start = datetime.fromisoformat(event.data["start"])
            readings.append(
                effects.ReadCalendar(event.source, start, start + timedelta(minutes=1), view.zone)
            )
    readings += (effects.ReadMail(source, ids, None, view.now, 0) for source, ids in recall.items())
    yield effects.LookUp(readings) if readings else LookedUp(())


def show_items(view: View, run: Run, looked_up: LookedUp) -> Outputs:
    events, most = _events_of(view, run), view.limits.max_text
    length = max(SHORTEST, min(LONGEST, most // 2 // max(len(events), 1)))
    records = []
    for event in events:
        if isinstance(event.content, Mail):
            note_mails(run, event.source, [event.content])
            records.append(found_mail_record(event.content, view.zone, length))
        elif event.content:
            records.append(found_meeting_record(event.content, view.zone, length))
    for result in looked_up.results:
        if isinstance(result.effect, effects.ReadMail):
            records += recalled_mail(view, run, result, length)
        else:
            records += _meetings(view, events, result, length)
    run.loop.items_shown = True
    text = within(records, most) or record("unread", text="What these events are about cannot be read.")
    about = {"bot": run.bot, "confined": True, "outside_text": True}
    yield Line(run.thread, {"run": run.id, "role": "user", "text": text, **about})


def recall_mail(view: View, run: Run, _: Event) -> Outputs:
    recall: dict[str, dict[str, str]] = {}
    for id, (source, locator) in run.loop.places.items():
        if source in view.config.mail:
            recall.setdefault(source, {})[id] = locator
    yield effects.LookUp([effects.ReadMail(source, ids, None, view.now, 0) for source, ids in recall.items()])


def hold_mail(view: View, run: Run, looked_up: LookedUp) -> None:
    read = (result.value for result in looked_up.results if not result.failure)
    mails = (*run.loop.mails_read, *(mail for each in read for mail in each.recalled))
    run.loop.mails_read = tuple({mail.id: mail for mail in mails}.values())


def _meetings(view: View, events: list[NamedEvent], result: Result, length: int) -> Iterator[str]:
    assert isinstance(result.effect, effects.ReadCalendar)
    if result.failure:
        yield unread_record(result.effect.source, result.failure)
        return
    ids = {event.data.get("meeting") for event in events}
    listed = [
        found_meeting_record(each, view.zone, length) for each in result.value.meetings if each.id in ids
    ]
    yield from listed or [record("notice", text="The calendar no longer lists that meeting at that time.")]
