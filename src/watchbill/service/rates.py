"""Rate limits: token buckets that refill evenly over a minute."""

from collections.abc import Callable

MINUTE = 60.0


class Rates:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._left: dict[str | None, tuple[float, float]] = {}
        """By token name: requests left, and as of when. Strangers share None, so they cannot grow it."""

    def take(self, name: str | None, per_minute: int) -> float:
        """Counts a request and returns 0, or returns the seconds until there is room for one."""
        now = self._clock()
        left, then = self._left.get(name, (per_minute, now))
        left = min(per_minute, left + (now - then) * per_minute / MINUTE)
        if left < 1:
            return (1 - left) * MINUTE / per_minute
        self._left[name] = left - 1, now
        return 0
