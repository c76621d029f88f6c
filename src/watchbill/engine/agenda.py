"""The timer queue: each document's next moment, soonest first. It is derived, and never stored.

Equal moments go by table and id. So a workflow's timeout fires before the question beside it expires.
"""

import heapq
from collections.abc import Iterator
from datetime import datetime

from watchbill.engine.tables import Key


class Agenda:
    def __init__(self) -> None:
        self._moments: dict[Key, datetime] = {}
        self._heap: list[tuple[datetime, Key]] = []

    def set(self, key: Key, moment: datetime | None) -> None:
        if moment is None:
            self._moments.pop(key, None)
        elif self._moments.get(key) != moment:
            self._moments[key] = moment
            heapq.heappush(self._heap, (moment, key))
            # Replaced entries stay in the heap until they surface, or until they outnumber the live ones.
            if len(self._heap) > 2 * len(self._moments) + 64:
                self._heap = sorted((moment, key) for key, moment in self._moments.items())

    def first(self) -> datetime | None:
        heap = self._heap
        while heap and self._moments.get(heap[0][1]) != heap[0][0]:
            heapq.heappop(heap)
        return heap[0][0] if heap else None

    def pop(self) -> Key:
        """The document of the moment that `first` gave."""
        key = heapq.heappop(self._heap)[1]
        del self._moments[key]
        return key

    def due_by(self, horizon: datetime) -> Iterator[Key]:
        """In no order. Nothing below a later moment in the heap is looked at."""
        places = [0]
        for place in places:
            if place < len(self._heap) and self._heap[place][0] <= horizon:
                moment, key = self._heap[place]
                places += (2 * place + 1, 2 * place + 2)
                if self._moments.get(key) == moment:
                    yield key
