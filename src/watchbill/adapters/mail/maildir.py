"""A Maildir, with the folders inside it or beside it."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from watchbill.adapters.mail.batches import reading
from watchbill.adapters.mail.drafts import compose_reply
from watchbill.adapters.mail.folder_names import on_disk
from watchbill.adapters.mail.key_sketch import KeySketch
from watchbill.adapters.mail.mailbox import Beside, Mailbox, Visit
from watchbill.adapters.mail.maildir_folder import MaildirFolder, is_maildir
from watchbill.config.sources import MailConfig
from watchbill.values import Failure, Mail


class Maildir(Mailbox):
    def __init__(self, path: Path, config: MailConfig) -> None:
        super().__init__()
        self._path, self._config, self._sketch_of = path, config, cache(KeySketch)
        self._drafts = path / Path(config.drafts or ".Drafts").expanduser()

    @contextmanager
    def connected(self) -> Iterator[Visit]:
        inbox = self._folder(self._path)
        inbox.probe()
        with reading(self._path):
            yield Visit(self, inbox, self._look_around)

    def save_draft(self, mail: Mail, body: str, author: str) -> None:
        with self.connected() as visit:
            draft = compose_reply(mail, visit.original(mail), body, author)
        name = f"{int(time.time())}.{uuid.uuid4().hex}.watchbill"
        try:
            for folder in ("", "tmp", "new", "cur"):
                (self._drafts / folder).mkdir(mode=0o700, exist_ok=True)
            unfinished = self._drafts / "tmp" / name
            unfinished.touch(mode=0o600)
            unfinished.write_bytes(draft)
            unfinished.rename(self._drafts / "cur" / f"{name}:2,DS")
        except OSError as error:
            cause = f"No draft can be saved in {self._drafts}: {error.strerror}."
            remedy = "Set drafts to a folder that you may write to."
            raise Failure(cause, remedy=remedy, no_effect=True) from None

    def _folder(self, path: Path) -> MaildirFolder:
        return MaildirFolder(path, self._sketch_of(path))

    def _look_around(self) -> list[Beside]:
        found = on_disk(self._path, self._path, self._config, is_maildir)
        return [Beside(role, str(path), self._folder(path)) for path, role in found.items()]
