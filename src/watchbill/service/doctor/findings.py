from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "warning", "failed"]


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    """A table of the config, like `mail.work`, or `config`, `state`, `problems` or `service`."""
    status: Status
    text: str
    remedy: str = ""
    """What to do about it. All but an `ok` have one."""
