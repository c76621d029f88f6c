"""Which of a run's items its model means. Models respell ids, shorten them, and invent them."""

from collections.abc import Collection
from difflib import get_close_matches

ALIKE = 0.85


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
