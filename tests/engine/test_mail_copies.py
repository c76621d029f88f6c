"""One mail that came to two accounts."""

import pytest

from tests.support.inbox import important, send_mail, watched_home


def waiting_in_two_accounts():
    home = watched_home('[mail.old]\nmaildir = "old"\n')
    home.reply(important=["one"])
    home.do("busy", "1h", bot="assistant")
    send_mail(home, "one", source="old")
    home.advance("10m")
    return home


@pytest.mark.parametrize("copy_first", [True, False])
@pytest.mark.parametrize("crashes", [True, False])
def test_a_mail_is_sorted_from_its_copy_if_its_first_account_is_removed(copy_first, crashes):
    home = waiting_in_two_accounts()
    steps = [
        lambda: send_mail(home, "one", source="inbox"),
        lambda: home.do("reconfigure", config={"mail": {"old": False}}),
    ]
    for step in steps if copy_first else reversed(steps):
        step()
        home.advance("10m")
    if crashes:
        home.do("crash")
    home.advance("1h")
    assert (important(home), home.count("run_started")) == (["one"], 1)


def test_a_mail_is_sorted_from_its_copy_if_it_has_left_its_first_account():
    home = waiting_in_two_accounts()
    send_mail(home, "one", source="inbox")
    home.advance("10m")
    home.world.inboxes["old"].clear()
    home.do("crash")
    home.advance("1h")
    assert important(home) == ["one"]


def test_a_mail_is_still_read_from_its_first_account_if_its_copy_is_deleted():
    home = waiting_in_two_accounts()
    send_mail(home, "one", source="inbox")
    home.advance("10m")
    home.world.inboxes["inbox"].clear()
    home.do("crash")
    home.advance("1h")
    assert important(home) == ["one"]
