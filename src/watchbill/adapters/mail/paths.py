"""Reads all the mail at a path, whether that is a Maildir, an mbox or a single message."""

import math
from pathlib import Path

from watchbill.adapters.deadlines import time_limit
from watchbill.adapters.mail.batches import Batch, reading
from watchbill.adapters.mail.key_sketch import KeySketch
from watchbill.adapters.mail.maildir_folder import MaildirFolder
from watchbill.adapters.mail.mbox_file import MboxFile, Memory
from watchbill.adapters.mail.parsing import MAX_MESSAGE_BYTES, UnreadableMail, parse_mail
from watchbill.values import Failure, MailBatch


def read_everything(path: Path) -> MailBatch:
    with reading(path), time_limit(math.inf):
        if path.is_dir():
            return _read_all(MaildirFolder(path, KeySketch(path)))
        with path.open("rb") as file:
            raw = file.read(MAX_MESSAGE_BYTES)
        like_mbox = not raw or raw.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"From ")
        if like_mbox and path.suffix.lower() != ".eml":
            return _read_all(MboxFile(path, Memory(path)))
    try:
        return MailBatch((parse_mail(raw),), {})
    except UnreadableMail as error:
        remedy = "Give a Maildir, an mbox file or an .eml file."
        raise Failure(f"{path} is not mail: {error}.", remedy=remedy) from None


def _read_all(mailbox: MaildirFolder | MboxFile) -> MailBatch:
    messages = mailbox.messages()
    batch = Batch(limit=len(messages))
    batch.take(messages)
    return batch.close({})
