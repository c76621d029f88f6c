"""An mbox file, with the files of sent and archived mail beside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from watchbill.adapters.mail.batches import reading
from watchbill.adapters.mail.folder_names import on_disk
from watchbill.adapters.mail.mailbox import Beside, Mailbox, Visit
from watchbill.adapters.mail.mbox_file import MboxFile, Memory, is_mbox
from watchbill.config.sources import MailConfig


class Mbox(Mailbox):
    def __init__(self, path: Path, config: MailConfig) -> None:
        super().__init__()
        self._path, self._config, self._memory_of = path, config, cache(Memory)

    @contextmanager
    def connected(self) -> Iterator[Visit]:
        inbox = self._file(self._path)
        inbox.probe()
        with reading(self._path):
            yield Visit(self, inbox, self._look_around)

    def _file(self, path: Path) -> MboxFile:
        return MboxFile(path, self._memory_of(path))

    def _look_around(self) -> list[Beside]:
        found = on_disk(self._path, self._path.parent, self._config, is_mbox)
        return [Beside(role, str(path), self._file(path)) for path, role in found.items()]
