"""What a visit asks of an IMAP folder."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import datetime

from imap_tools.errors import MailboxUidsError

from watchbill.adapters.mail.batches import Batch, Stored
from watchbill.adapters.mail.imap_criteria import Text, any_of, matching
from watchbill.adapters.mail.imap_folder import Folder, Place, Summary
from watchbill.adapters.mail.imap_reading import Reader
from watchbill.adapters.mail.imap_refusals import is_temporary
from watchbill.adapters.mail.searching import Search
from watchbill.adapters.mail.skimming import refers_to
from watchbill.values import Json, MailQuery

_IDS_AT_ONCE = 20
_SEARCHED_AT_ONCE = 2_000
"""A server without an index reads each message, and cannot be told to stop."""


class FollowedFolder:
    def __init__(self, folder: Folder, back_off: Callable[[Exception], None]) -> None:
        self._folder, self._back_off = folder, back_off

    def probe(self) -> None:
        self._folder.last_uid()

    def read(self, cursor: Json | None, since: datetime, batch: Batch) -> Json:
        return Reader(self._folder, self._back_off).read(cursor, since, batch)

    def find(self, locators: Collection[str]) -> Iterable[Stored]:
        return self._folder.find(locators)

    def answered(self, locators: Mapping[str, str]) -> Mapping[str, bool]:
        folder = self._folder
        places = {id: place for id, locator in locators.items() if (place := Place.of(locator))}
        asked = [place.uid for place in places.values() if place.validity == folder.validity]
        seen = list(folder.summaries(sorted(set(asked))))
        there = {summary.key for summary in seen if not summary.deleted}
        if missing := {id: place for id, place in places.items() if place.key not in there}:
            elsewhere = self._under_other_uids(missing)
            seen += folder.summaries(sorted(elsewhere - set(asked)))
            asked += elsewhere
        copies: dict[str, list[Summary]] = {}
        for summary in seen:
            for name in (summary.key, summary.id):
                copies.setdefault(name, []).append(summary)
        answers, withheld = {}, folder.withheld.intersection(asked)
        for id, place in places.items():
            found = copies.get(place.key, []) + copies.get(id, [])
            if live := [summary for summary in found if not summary.deleted]:
                answers[id] = any(summary.answered for summary in live)
            elif not found and (place.uid in withheld or self._may_come_back(place, bool(withheld))):
                answers[id] = False
        return answers

    def _may_come_back(self, place: Place, some_withheld: bool) -> bool:
        """A rebuilt folder from which nothing has been removed yet may still be filling."""
        folder = self._folder
        renumbered = place.validity != folder.validity or folder.went_back_before(place.uid)
        return renumbered and (some_withheld or not folder.has_lost_mail())

    def _under_other_uids(self, places: Mapping[str, Place]) -> set[int]:
        """Where mail may be after a rebuild, or after it was moved out and back."""
        folder, ids = self._folder, [id for id in places if "@" in id and id.isascii()]
        uids: set[int] = set()
        for start in range(0, len(ids), _IDS_AT_ONCE):
            asked = ids[start : start + _IDS_AT_ONCE]
            uids.update(folder.search(*any_of(("HEADER Message-ID", Text(id)) for id in asked)))
        if nameless := [places[id].arrived for id in places.keys() - ids]:
            uids.update(folder.since(min(nameless)))
        return uids

    def referring_to(self, ids: Collection[str], since: datetime) -> Iterable[Stored]:
        """Not every server can search these headers, and there may be hundreds of ids."""
        folder = self._folder
        heads = folder.references(folder.since(since.timestamp()))
        return map(folder.stored, list(folder.summaries([uid for uid, it in heads if refers_to(it, ids)])))

    def candidates(self, search: Search) -> Iterator[tuple[float, Stored]]:
        folder = self._folder
        uids = folder.since(search.after) if search.query.after else folder.search("ALL")
        for end in search.in_time(range(len(uids), 0, -_SEARCHED_AT_ONCE)):
            span = f"UID {uids[max(0, end - _SEARCHED_AT_ONCE)]}:{uids[end - 1]}"
            for summary in search.in_time(folder.summaries(self._matching(span, search.query)[::-1])):
                yield summary.received, folder.stored(summary)
        if folder.withheld:
            search.note_withheld()

    def _matching(self, span: str, query: MailQuery) -> list[int]:
        try:
            return self._folder.search(span, *matching(query, ascii_only=False))
        except MailboxUidsError as error:  # A server need search no alphabet but ASCII.
            if is_temporary(error):
                raise
        return self._folder.search(span, *matching(query, ascii_only=True))
