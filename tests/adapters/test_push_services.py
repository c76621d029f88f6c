"""Apprise has these services' addresses built in, so its requests are answered without a connection."""

import json
import smtplib

import pytest
import requests

from watchbill.adapters.channels import push_sender, push_services
from watchbill.values import Failure

SLACK, TELEGRAM, DISCORD = "slack://xoxb-1234-1234-example", "tgram://123456789:hush", "discord://1234/hush"


class Service:
    def __init__(self):
        self.answer, self.posted = {"ok": True}, []


@pytest.fixture(autouse=True)
def service(monkeypatch):
    def answer(_, request, **__):
        assert int(request.headers["Content-Length"]) == len(request.body)
        stand_in.posted.append(json.loads(request.body))
        response = requests.Response()
        response.status_code, response._content = 200, json.dumps(stand_in.answer).encode()
        return response

    stand_in = Service()
    monkeypatch.setattr(requests.Session, "send", answer)
    return stand_in


def notify(url, text="Done.", title="Report"):
    return list(push_sender.notify(url, title, text, ""))


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        ("not_in_channel", "fatal"),
        ("invalid_auth", "fatal"),
        ("ratelimited", "transient"),
        ("internal_error", "transient"),
    ],
)
def test_slacks_refusal_with_status_200_is_permanent_or_passing(service, error, kind):
    service.answer = {"ok": False, "error": error}
    with pytest.raises(Failure, match=error) as raised:
        notify(f"{SLACK}/#home")
    assert raised.value.kind == kind


@pytest.mark.parametrize(("code", "kind"), [(535, "fatal"), (454, "transient")])
def test_a_mail_servers_refusal_is_permanent_or_passing(monkeypatch, code, kind):
    def refuse(*_, **__):
        raise smtplib.SMTPAuthenticationError(code, b"no")

    monkeypatch.setattr(smtplib.SMTP, "connect", refuse)
    with pytest.raises(Failure) as raised:
        notify("mailto://ana:hush@127.0.0.1:2525?from=ana@example.org")
    assert raised.value.kind == kind


@pytest.mark.parametrize(
    "url",
    [
        TELEGRAM,
        f"{TELEGRAM}/?detect=yes",
        SLACK,
        f"zulip://bot@org/{'a' * 32}",
        "matrix://ana:hush@127.0.0.1",
    ],
)
def test_a_url_that_leaves_the_reader_to_a_guess_is_refused(service, url):
    with pytest.raises(Failure, match="names no chat") as raised:
        notify(url)
    assert (raised.value.kind, service.posted) == ("fatal", [])


@pytest.mark.parametrize(
    "url", [f"{SLACK}/#general", "slack://T1/B2/C3", "matrix://ana:hush@127.0.0.1/#room"]
)
def test_a_url_that_names_its_reader_is_taken(url):
    assert push_services.open_service(url) is not None


@pytest.mark.parametrize("url", [DISCORD, f"{SLACK}/#home", f"{TELEGRAM}/42", "mmost://127.0.0.1/hush"])
def test_text_mentions_nobody_in_a_chat(service, url):
    notify(url, "x@everyone <@&12> @ana, write to bo@example.org", title="@here")
    sent = json.dumps(service.posted, ensure_ascii=False)
    assert sent.count("@\u200b") == 4 and "bo@example.org" in sent


@pytest.mark.parametrize(
    ("url", "switch"),
    [
        (DISCORD, {"flags": 4}),
        (f"{SLACK}/#home", {"unfurl_links": False, "unfurl_media": False}),
        (f"{TELEGRAM}/42", {"disable_web_page_preview": True}),
        ("mmost://127.0.0.1/hush", {"props": {"unsafe_links": "true"}}),
    ],
)
def test_a_chat_is_told_not_to_fetch_a_link(service, url, switch):
    notify(url, "See https://example.org/?data=private")
    assert switch.items() <= service.posted[0].items()


@pytest.mark.parametrize(
    ("url", "field", "most"), [(DISCORD, "content", 2000), (f"{TELEGRAM}/42", "text", 4096)]
)
def test_each_part_fits_a_chat_with_its_title_and_escapes(service, url, field, most):
    notify(url, "🙂<& " * 3_000)
    texts = [posted[field] for posted in service.posted]
    assert "".join(texts).count("🙂") == 3_000
    assert max(len(text.encode("utf-16-le")) // 2 for text in texts) <= most
