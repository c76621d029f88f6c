"""What a tick hands to a store, and what a store hands back at a start."""

from dataclasses import dataclass, field

from watchbill.values import Json


@dataclass(slots=True)
class Snapshot:
    tick: int = 0
    tables: dict[str, dict[str, Json]] = field(default_factory=dict)
    single_use: bool = field(default=False, compare=False)
    """Whether an engine may empty it as it loads. A store says so of what it read for its writer's start."""


@dataclass(slots=True)
class Commit:
    """The changes of one tick, stored atomically. Every line has `at`, an ISO time in UTC."""

    tick: int
    """One more than the last committed tick."""
    documents: dict[str, dict[str, Json | None]]
    """Table → key → the new document, or None to delete it."""
    journal: list[Json]
    history: list[Json]
    """Finished runs, with their text, and what became of their messages."""
    threads: dict[str, list[Json]]
    """Thread id → lines to append."""
