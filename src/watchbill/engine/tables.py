"""All documents in memory, and which of them a tick has changed."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from watchbill.engine import state
from watchbill.engine.commit import Snapshot
from watchbill.engine.state import Document
from watchbill.errors import StoreError
from watchbill.values import Json

Key = tuple[str, str]
"""A table's name and a document's id."""
Kept = TypeVar("Kept", bound=Document)


_codec: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def encode(document: Document) -> Json:
    encoded: Json = _codec(type(document)).serializer.to_python(document, mode="json", exclude_none=True)
    return encoded


def decode(kind: type[Kept], encoded: Json) -> Kept:
    document: Kept = _codec(kind).validate_python(encoded)
    return document


def _groups(run: state.Run) -> tuple[tuple[str, str | None], ...]:
    """Neither field changes once a run is saved."""
    return ("routine", run.routine), ("reader", run.reader)


class Tables:
    def __init__(self, snapshot: Snapshot) -> None:
        self.by_name: dict[str, dict[str, Any]] = {}
        self._changed: dict[Key, Document | None] = {}
        self.to_retime: dict[Key, None] = {}
        """Documents whose next moment may have changed."""

        def load(kind: type[Kept]) -> dict[str, Kept]:
            stored = snapshot.tables.get(kind.table, {})
            try:
                # Sorted, so that what the engine does never depends on a store's order.
                table = {key: decode(kind, stored[key]) for key in sorted(stored, key=lambda k: (len(k), k))}
            except ValidationError as error:
                detail = error.errors()[0]
                raise StoreError(
                    f"The stored table {kind.table} is damaged at {detail['loc']}: {detail['msg']}. "
                    "The state was left as it is. Restore it from a backup."
                ) from None
            self.by_name[kind.table] = table
            return table

        def single(kind: type[Kept]) -> Kept:
            return load(kind).setdefault(state.SINGLE, kind())

        self.home = single(state.Home)
        self.setup = single(state.Setup)
        self.brief = single(state.Brief)
        self.morning = single(state.Morning)
        self.bots = load(state.Bot)
        self.routines = load(state.Routine)
        self.runs = load(state.Run)
        self.instances = load(state.Instance)
        self.deliveries = load(state.Delivery)
        self.notes = load(state.Note)
        self.sources = load(state.Source)
        self.mail = load(state.KeptMail)
        self.meetings = load(state.KeptMeeting)
        self.ledgers = load(state.Ledger)
        self.handovers = load(state.Handover)
        self.moves = load(state.Move)
        self.incidents = load(state.Incident)
        self.cases = load(state.Case)
        self.streaks = load(state.Streak)
        self.problems = load(state.Problem)
        self.seen_events = self.by_name["seen_events"] = dict(
            sorted(load(state.SeenEvent).items(), key=lambda item: item[1].at)
        )
        self._runs_by: dict[tuple[str, str | None], dict[str, state.Run]] = {}
        for run in self.runs.values():
            self._index(run)

    def runs_of(self, routine: str | None) -> list[state.Run]:
        """Its unfinished runs, oldest first."""
        return list(self._runs_by.get(("routine", routine), {}).values())

    def runs_for(self, reader: str) -> list[state.Run]:
        """The unfinished runs that were handed what this reader read."""
        return list(self._runs_by.get(("reader", reader), {}).values())

    def _index(self, run: state.Run) -> None:
        for group in _groups(run):
            self._runs_by.setdefault(group, {})[run.id] = run

    def save(self, document: Kept) -> Kept:
        """Adds a document, or marks it as changed."""
        key = (document.table, document.id)
        if self._changed.get(key) is not document:
            self.by_name[key[0]][key[1]] = self._changed[key] = document
            if isinstance(document, state.Run):
                self._index(document)
        self.to_retime[key] = None
        return document

    def drop(self, document: Document) -> None:
        key = (document.table, document.id)
        if self.by_name[key[0]].pop(key[1], None) and type(document) is state.Run:
            for group in _groups(document):
                del self._runs_by[group][document.id]
                if not self._runs_by[group]:
                    del self._runs_by[group]
        self._changed[key] = self.to_retime[key] = None

    def take_changes(self) -> dict[str, dict[str, Json | None]]:
        changes: dict[str, dict[str, Json | None]] = {}
        for (table, key), document in self._changed.items():
            changes.setdefault(table, {})[key] = encode(document) if document else None
        self._changed.clear()
        return changes
