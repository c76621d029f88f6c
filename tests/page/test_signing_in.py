"""Who gets in, with what, and from where."""

import re
import stat
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.api import bearer, new_token
from tests.support.cli import serving, stored, watchbill
from tests.support.page import Page, Person
from watchbill.service.page import sessions, sign_in_url
from watchbill.service.page.pages import BUTTONS, PAGES
from watchbill.service.tokens import Tokens

NOW = datetime(2027, 3, 1, tzinfo=UTC)


def address_of(pattern, service):
    return re.sub(r"\{.*?\}", service.refs["release"] if "ref" in pattern else "release", pattern)


@pytest.mark.parametrize("pattern", PAGES)
def test_a_stranger_is_asked_to_sign_in(pattern, service, stranger):
    assert stranger.open(address_of(pattern, service)).path == "/sign-in"


@pytest.mark.parametrize("pattern", [*BUTTONS, "/sign-out"])
def test_a_button_needs_the_session_its_form_key_and_the_pages_own_origin(pattern, service, stranger, owner):
    address, before = address_of(pattern, service), stored(service.home)
    _, key = owner.open("/").form("Sign out")
    assert stranger.post(address, data=key).url.path == "/sign-in"
    _, others_key = stranger.sign_in(service.token).form("Sign out")
    for fields in ({}, others_key, {"form_key": "é"}):
        assert owner.post(address, data=fields).status_code == 403
    for origin in ("https://elsewhere.example", "http://127.0.0.1:1", "null"):
        assert owner.post(address, data=key, headers={"Origin": origin}).status_code == 403
    assert owner.get(address).status_code in (404, 405)
    assert stored(service.home) == before


def test_another_site_cannot_sign_a_browser_in(service, stranger):
    sent = stranger.post("/sign-in", data={"token": service.token}, headers={"Origin": "https://x.example"})
    assert (sent.status_code, list(stranger.cookies)) == (403, [])


def test_a_wrong_token_or_a_webhooks_does_not_sign_in(service, stranger):
    for token in ("", "wrong-é", new_token(service.home, "hook", "--role", "webhook", "--event", "go")):
        page = stranger.sign_in(token)
        assert (page.status, list(stranger.cookies)) == (401, [])
        assert not token or token not in page.response.text


def test_the_cookie_is_hidden_from_scripts_and_is_no_token(service, stranger):
    [admitted] = stranger.sign_in(f" {service.token}\n").response.history
    assert {"HttpOnly", "SameSite=lax"} <= set(admitted.headers["set-cookie"].split("; "))
    [cookie] = stranger.cookies.values()
    assert stranger.get("/v1/routines").status_code == 401
    assert stranger.get("/v1/routines", headers=bearer(cookie)).status_code == 401
    kept = service.home / "sessions.json"
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    for secret in (cookie, service.token, service.token.encode().hex()):
        assert secret not in kept.read_text() + service.log.read_text()


@pytest.mark.parametrize(
    "onward",
    ["//x.example", "https://x.example", "/\\x.example", "/\t/x.example", "javascript:1", "/a\r\nX: 1", ""],
)
def test_signing_in_leads_nowhere_but_to_the_page(onward, service, stranger):
    sent = stranger.post("/sign-in", data={"token": service.token, "next": onward}, follow_redirects=False)
    assert sent.headers["location"] == "/"


def test_a_button_pressed_after_the_session_ended_leads_back_to_its_page(service, owner):
    address = f"/approvals/{service.refs['release']}"
    page = owner.open(address)
    owner.cookies.clear()
    back = owner.press(owner.press(page, "Approve"), "Sign in", token=service.token)
    assert (back.path, "Approve" in back.labels) == (address, True)


def test_the_sign_in_address_holds_no_token_and_leaves_nothing_in_the_address_bar(service, stranger):
    address = sign_in_url(service.url, Tokens(service.home))
    assert service.token not in address
    refused = stranger.open(f"{address}0")
    assert ("has expired" in refused.text, "code" in refused.response.url.params) == (True, False)
    assert stranger.get(address).url == f"{service.url}/"


def test_signing_out_ends_the_session_even_for_a_copy_of_its_cookie(owner, stranger):
    stranger.cookies.update(owner.cookies)
    assert stranger.open("/").path == "/"
    owner.press(owner.open("/"), "Sign out")
    assert stranger.open("/").path == "/sign-in"


def test_removing_a_token_ends_its_sessions_even_if_its_name_is_given_out_again(service, stranger):
    assert stranger.sign_in(new_token(service.home, "guest", "--role", "admin")).path == "/"
    watchbill(service.home, "token", "remove", "guest")
    new_token(service.home, "guest", "--role", "admin")
    assert stranger.open("/").path == "/sign-in"


def test_a_session_outlives_a_restart_is_secure_behind_https_and_has_a_rate(service, tmp_path):
    config = '[service]\nurl = "https://bill.example"\nrequests_per_minute = 5'
    (tmp_path / "watchbill.toml").write_text(config)
    with serving(tmp_path) as first, Person(first.url) as person:
        proxied = {"headers": {"Origin": "https://bill.example"}, "follow_redirects": False}
        secure = person.post("/sign-in", data={"token": first.token}, **proxied).headers["set-cookie"]
        assert "Secure" in secure.split("; ")
        assert person.sign_in(first.token).path == "/"
    with serving(tmp_path) as second, Person(second.url) as returned:
        returned.cookies.update(person.cookies)
        pages = [Page(returned.get("/problems")) for _ in range(8)]
        assert (pages[0].path, pages[0].status, pages[-1].status) == ("/problems", 200, 429)
    assert sessions.Sessions(service.home, Tokens(service.home)).cookie_name not in secure


def test_a_link_and_a_session_expire(tmp_path):
    tokens, second = Tokens(tmp_path), timedelta(seconds=1)
    code, end = sessions.link_code(tokens, NOW), NOW + timedelta(hours=1)
    assert [sessions.link_holds(code, tokens, at) for at in (end - second, end)] == [True, False]
    assert not sessions.link_holds(f"9{code}", tokens, end)
    kept, end = sessions.Sessions(tmp_path, tokens), NOW + timedelta(days=30)
    session = kept.begin(tokens.owner, NOW)
    assert [kept.find(session.cookie, at) for at in (end - second, end)] == [session, None]


def test_a_tokens_oldest_session_makes_room_and_anothers_stays(tmp_path):
    tokens = Tokens(tmp_path)
    kept, member = sessions.Sessions(tmp_path, tokens), tokens.add("ben", "member", (), NOW)["token"]
    begun = [kept.begin(token, NOW) for token in (tokens.owner, *[member] * 21)]
    assert [session for session in begun if not kept.find(session.cookie, NOW)] == [begun[1]]


def test_a_damaged_sessions_file_only_signs_people_out(tmp_path):
    tokens = Tokens(tmp_path)
    kept = sessions.Sessions(tmp_path, tokens)
    session = kept.begin(tokens.owner, NOW)
    (tmp_path / "sessions.json").write_text('{"shares": [')
    assert kept.find(session.cookie, NOW) is None
    assert kept.find(kept.begin(tokens.owner, NOW).cookie, NOW)
