"""Inboxes. Every one is only read: no flag is set and no file is moved."""

from pathlib import Path

from watchbill.adapters.protocols import MailSource
from watchbill.config.sources import MailConfig


def open_mail(config: MailConfig, folder: Path = Path()) -> MailSource:
    """`folder` is where a token command runs."""
    from watchbill.adapters.mail.maildir import Maildir
    from watchbill.adapters.mail.mbox import Mbox

    if config.imap is not None:
        from watchbill.adapters.mail.imap import Imap

        return Imap(config, folder)
    if config.maildir is not None:
        return Maildir(config.maildir, config)
    assert config.mbox is not None
    return Mbox(config.mbox, config)
