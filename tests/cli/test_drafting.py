"""What `watchbill draft` says is what became of the draft."""

import mailbox
from email.utils import formatdate

from tests.support.cli import watchbill
from tests.support.model_server import ModelServer, calls, fails, says

ITEM = "b1@example.org"


def test_a_draft_that_was_saved_is_reported_so_even_if_the_model_then_fails(tmp_path):
    inbox = mailbox.Maildir(tmp_path / "Maildir")
    inbox.add(f"Message-ID: <{ITEM}>\nDate: {formatdate()}\nFrom: ben@example.org\n\nCan you sign it?")
    script = (
        says({"important": [{"id": ITEM, "reason": "He asks.", "needs_reply": True}]}),
        says("Dear Ben"),
        fails(400),
        calls("save_draft", id=ITEM, body="Yes."),
        fails(400),
    )
    with ModelServer(*script) as model:
        (tmp_path / "watchbill.toml").write_text(f"""
            models.local = {{ model = "any", base_url = "{model.url}" }}
            mail.inbox.maildir = "Maildir"
        """)
        watchbill(tmp_path, "tick")
        prose, refused, saved = (watchbill(tmp_path, "draft", ITEM) for _ in range(3))
    assert (prose.code, refused.code) == (1, 1)
    assert "No draft was written." in prose.stdout and "HTTP 400" in refused.stdout
    assert len(inbox.get_folder("Drafts")) == 1
    assert (saved.code, saved.stdout) == (0, "The draft is saved.\n")
