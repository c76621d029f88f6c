"""Marks a home that a Python program declares. Without the program, its routines would look removed."""

import json
from pathlib import Path

from watchbill.errors import Refused
from watchbill.service.address import write_private

FILE_NAME = "embedded.json"
FORMAT = 1


def mark(home: Path, *, embedded: bool) -> None:
    """Call it with the home's lock held, before the first commit."""
    if embedded:
        write_private(home / FILE_NAME, json.dumps({"format": FORMAT}))
    else:
        (home / FILE_NAME).unlink(missing_ok=True)


def refuse_if_embedded(home: Path) -> None:
    if (home / FILE_NAME).exists():
        raise Refused(
            f"{home} is declared by a Python program, and this command would take its routines as removed. "
            "Use the program. To give the home to the command instead, put what the program declares "
            f"in watchbill.toml, and delete {FILE_NAME}."
        )
