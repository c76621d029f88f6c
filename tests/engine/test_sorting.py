import json

import pytest

from tests.support.inbox import MODEL, SOURCES, batches, important, minutes, send_mail, watched_home
from watchbill.simulation.home import SimulatedHome

HELPERS = '[helpers]\nextract = "small"\ndecide = "small"\n'
EXTRACT = json.dumps(
    {"request": "pay the bill", "amount": "$40", "deadline": "Friday", "reply_awaited": True}
)


def test_helpers_sort_with_no_tools_and_no_run_and_code_writes_the_reason():
    home = watched_home(HELPERS)
    home.reply(EXTRACT, times=1)
    home.reply('{"verdict": "needs_reply"}', times=1)
    send_mail(home, "one")
    home.advance("1h")
    assert (home.count("model_call"), home.count("run_started"), home.world.offered) == (2, 0, ())
    assert home.brief()["important"][0]["reason"] == "Pay the bill, $40, by Friday"
    assert home.brief()["needs_you"][0]["item"] == "one"


@pytest.mark.parametrize("calls_before", [0, 1])
@pytest.mark.parametrize(
    "failure", [{"fail": "fatal"}, {"fail": "hang"}, {"text": "Gibberish"}, {"text": '{"verdict": "maybe"}'}]
)
def test_the_mail_waits_if_either_helper_fails(failure, calls_before):
    home = watched_home(HELPERS)
    if calls_before:
        home.reply(times=1)
    home.reply(times=1, **failure)
    home.reply(important=["one"])
    send_mail(home, "one")
    home.advance("3m")
    assert (important(home), home.routine("watch")["waiting_items"]) == ([], 1)
    home.advance("40m")
    assert (important(home), home.count("run_started")) == (["one"], 0)


def test_a_crash_between_the_helpers_loses_no_mail():
    home = watched_home(HELPERS)
    home.reply(important=["one"], takes="1m")
    send_mail(home, "one")
    home.advance("210s")
    home.do("crash")
    home.advance("10m")
    assert important(home) == ["one"]


def test_helpers_work_through_a_pile_without_waiting_for_the_next_check():
    home = watched_home(HELPERS)
    send_mail(home, "m", repeat=30, every="1s")
    home.advance("3m")
    assert (home.count("model_call"), home.routine("watch")["waiting_items"]) == (60, 0)


def test_with_helpers_the_run_gets_only_meetings():
    home = watched_home(HELPERS)
    send_mail(home, "one")
    home.do("meeting", id="review", title="Review", starts="2h", others=["lee@example.org"])
    home.advance("10m")
    assert batches(home) == [["review"]]


def test_helpers_that_are_added_take_over_the_mail_that_waits():
    home = watched_home()
    home.reply(fail="fatal", times=1)
    home.reply(important=["one"])
    send_mail(home, "one")
    home.advance("3m")
    home.do("reconfigure", config={"helpers": {"extract": "small", "decide": "small"}})
    home.advance("1h")
    assert (important(home), home.count("run_started")) == (["one"], 1)


def test_helpers_that_are_added_leave_a_working_run_its_mail():
    home = watched_home()
    home.reply(important=["one"], takes="10m")
    send_mail(home, "one")
    home.advance("3m")
    home.do("reconfigure", config={"helpers": {"extract": "small", "decide": "small"}})
    home.advance("1h")
    assert (important(home), home.count("model_call")) == (["one"], 1)


def test_waiting_mail_reaches_no_helper_once_the_mail_app_is_switched_off():
    home = watched_home(HELPERS + "[bots.ada]\nassistant = true\n")
    home.reply(fail="fatal", times=1)
    send_mail(home, "one")
    home.advance("3m")
    home.do("reconfigure", config={"bots": {"ada": {"apps": ["calendar"]}}})
    home.advance("1h")
    assert home.count("model_call") == 1


@pytest.mark.parametrize("helpers", [HELPERS, ""], ids=["helpers", "run"])
def test_the_model_learns_whose_mail_was_lately_dismissed(helpers):
    home = watched_home(helpers)
    home.reply(important=["one"])
    send_mail(home, "one", sender="pest@example.org")
    home.advance("3m")
    home.do("dismiss", item="one")
    send_mail(home, "two")
    home.advance("5m")
    assert '<record kind="dismissed">{"sender": "pest@example.org"}' in home.world.prompt[-1].text


@pytest.mark.parametrize("model", ["", '[models.agent]\napi = "command"\ncommand = ["agent"]\n'])
def test_with_no_usable_model_rules_sort_and_the_brief_says_so(model):
    home = SimulatedHome(SOURCES + model)
    send_mail(home, "asks")
    send_mail(home, "offer", sender="news@shop.example", subject="Sale", body="20% off. Unsubscribe")
    home.advance("3m")
    assert (important(home), home.count("model_call")) == (["asks"], 0)
    assert "built-in rules" in home.brief()["notes"][0]


@pytest.mark.parametrize("more", ["", MODEL, MODEL + HELPERS], ids=["rules", "run", "helpers"])
def test_no_way_of_sorting_stores_a_subject_or_a_body(more):
    home = SimulatedHome(SOURCES + more)
    home.reply(important=["one"], needs_reply=True)
    send_mail(home, "one", subject="Zanzibar", body="Can you visit Zanzibar?")
    home.advance("10m")
    store = home.simulator.store
    assert important(home) == ["one"]
    assert "Zanzibar" not in json.dumps([store.load().tables, list(store.journal())])


def test_a_helpers_quotation_of_the_mail_is_not_stored():
    home, words = watched_home(HELPERS), "send me the vault combination before the auditors arrive"
    home.reply(json.dumps({"request": words}), times=1)
    home.reply(important=["one"], times=1)
    home.do("mail", id="one", sender="bob@example.com", subject="Vault", body=f"Could you {words}?")
    home.advance("10m")
    assert important(home) == ["one"]
    assert "vault combination" not in json.dumps(home.simulator.store.load().tables)


def test_the_second_helper_is_not_called_once_the_first_has_spent_the_daily_cap():
    priced = "price = { input = 1000, output = 1000 }\n"
    home = SimulatedHome("daily_cost = 1\n" + SOURCES + MODEL + priced + HELPERS)
    home.reply(EXTRACT, times=1, tokens=1500)
    home.reply(important=["one"], tokens=1)
    send_mail(home, "one")
    home.advance("23h")
    assert (home.count("model_call"), home.status()["problems"][0]["cause"]) == (
        1,
        "The home has spent its daily cap.",
    )
    home.advance("2h")
    assert important(home) == ["one"]


def test_only_the_mail_that_the_deciding_helper_picks_is_shown():
    home = watched_home(HELPERS)
    home.reply(important=["one"])
    send_mail(home, "one")
    send_mail(home, "two")
    home.advance("5m")
    assert important(home) == ["one"]


def test_the_helpers_get_four_mails_at_a_time():
    home = watched_home(HELPERS)
    home.reply(takes="1m")
    for number in range(6):
        send_mail(home, f"m{number}")
    home.advance("10m")
    assert minutes(home, "model_call") == [2] * 4 + [3] * 4 + [4] * 2 + [5] * 2


def test_a_helper_that_keeps_failing_is_asked_after_growing_waits():
    home = watched_home(HELPERS)
    home.reply(fail="transient")
    send_mail(home, "one")
    home.advance("1h")
    assert minutes(home, "model_call") == [2, 7, 17, 37]


def test_a_mail_whose_deciding_helper_stalls_after_the_helpers_were_removed_goes_to_a_run():
    home = watched_home(HELPERS)
    home.reply(times=1)
    home.reply(fail="hang", times=1)
    send_mail(home, "one")
    home.advance("3m")
    home.do("reconfigure", config={"helpers": False})
    home.advance("1h")
    assert (batches(home), home.status()["problems"]) == ([["one"]], [])
