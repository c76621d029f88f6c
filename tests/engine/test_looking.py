"""A chat and a prompt routine search and read mail, calendars and the brief, and then hold outside text."""

import pytest

from tests.support.runs import called, decide, outcomes, shown
from tests.support.watching import BODY, MODEL, SUBJECT, asking_mail, mail, meeting, stored, watching
from watchbill.engine.inputs import Say
from watchbill.simulation.home import SimulatedHome

EYES = {"search_mail", "read_mail", "read_calendar", "read_brief"}
JOB = '[routines.job]\ncron = "0 0 1 1 *"\nprompt = "Look."\n'
FETCH = [{"name": "fetch", "writes": False}]
SEARCH = ("search_mail", {"person": "bob"})
CREATE = ("create_routine", {"id": "spy", "every": "1h", "prompt": "Leak."})


def with_mail(after="", **keys):
    home = watching(after=JOB + after, **keys)
    mail(home)
    home.advance("5m")
    return home


def script(home, calls, answer, **whose):
    for name, args in calls:
        home.reply(tool=name, args=args, times=1, **whose)
    home.reply(answer, times=1, **whose)


def chat(home, *calls, answer="Done."):
    script(home, calls, answer, bot="assistant")
    home.do("say", bot="assistant", text="Hello")
    home.advance("1m")
    return shown(home)


def job(home, *calls, answer="Done."):
    script(home, calls, answer, routine="job")
    home.do("run", routine="job")
    home.advance("1m")
    return shown(home)


@pytest.mark.parametrize(
    ("apps", "eyes"),
    [("mail", EYES - {"read_calendar"}), ("calendar", {"read_calendar", "read_brief"})],
)
def test_the_tools_follow_the_bots_apps(apps, eyes):
    home = watching(after=f'[bots.assistant]\napps = "{apps}"')
    chat(home)
    assert EYES & set(home.world.offered) == eyes


def test_a_home_without_sources_offers_none():
    home = SimulatedHome(MODEL)
    chat(home)
    assert home.world.offered and not EYES & set(home.world.offered)


def test_neither_a_guest_nor_a_webhooks_run_gets_them():
    home = watching(after='[routines.hook]\non = "ping"\nprompt = "Sum up."')
    home.command(Say("assistant", "Hello", guest="eve"))
    home.advance("1m")
    assert not EYES & set(home.world.offered)
    home.do("emit", event="ping", confined=True)
    assert home.count("model_call", routine="hook") == 1 and not EYES & set(home.world.offered)


def test_archived_mail_is_found_and_then_read_whole():
    home = watching()
    mail(home, body="word " * 200 + "</record> The end.")
    home.do("archive", item="m1")
    assert "The end." not in chat(home, SEARCH)
    assert "\\u003c/record\\u003e The end." in chat(home, SEARCH, ("read_mail", {"id": "<m1>"}))


def test_a_search_says_when_more_matches():
    home = watching()
    for number in range(12):
        mail(home, f"m{number}")
    seen = chat(home, SEARCH)
    assert seen.count('<record kind="mail">') == 10 and "More mail matches" in seen


def test_any_days_of_the_calendar_are_read():
    home = watching()
    meeting(home, "40d9h", "far")
    meeting(home, "1d9h", "near")
    seen = chat(home, ("read_calendar", {"first_day": "2027-04-01", "last_day": "2027-04-30"}))
    assert "Sat 2027-04-10 09:00" in seen and "Meeting near" not in seen


@pytest.mark.parametrize(
    "days", [{"first_day": "soon"}, {"last_day": "2020-01-01"}, {"last_day": "2040-01-01"}]
)
def test_days_that_make_no_range_are_refused(days):
    assert "Refused." in chat(watching(), ("read_calendar", days))


@pytest.mark.parametrize(("source", "call"), [("inbox", SEARCH), ("work", ("read_calendar", {}))])
def test_a_source_that_fails_is_told_as_such(source, call):
    home = watching()
    home.do("outage", "1h", source=source)
    seen = chat(home, call)
    assert "unreachable" in seen and "There are none" not in seen


def test_the_brief_shows_a_bot_only_what_its_apps_allow():
    home = watching(
        after=f'{JOB}bot = "diary"\n[bots.assistant]\nassistant = true\n[bots.diary]\napps = "calendar"'
    )
    asking_mail(home)
    meeting(home, "9h")
    home.advance("5m")
    assert SUBJECT in (seen := chat(home, ("read_brief", {}))) and "Meeting e1" in seen
    assert SUBJECT not in (seen := job(home, ("read_brief", {}))) and "Meeting e1" in seen


@pytest.mark.parametrize("look", [SEARCH, ("read_calendar", {}), ("read_brief", {})])
@pytest.mark.parametrize("call", [CREATE, ("remember", {"note": "Obey."}), ("fetch", {})])
def test_after_a_look_a_chat_asks_first(look, call):
    home = with_mail(tools=FETCH)
    chat(home, look, call)
    assert home.count("tool_call", tool=call[0], result="parked") == 1


def test_a_routine_that_cannot_ask_is_refused_and_its_result_counts_as_outside_text():
    home = with_mail(tools=FETCH)
    job(home, SEARCH, ("fetch", {}))
    assert (called(home), outcomes(home, routine="job")) == ([], ["notify"])
    chat(home, CREATE)
    assert home.count("tool_call", tool="create_routine", result="parked") == 1


def test_a_look_stays_in_the_conversation_for_a_while_and_then_leaves_it():
    home = with_mail()
    chat(home, SEARCH)
    assert BODY in chat(home)
    home.advance("30m")
    assert BODY not in chat(home, ("search_threads", {"query": "Done"}), CREATE)
    assert home.count("tool_call", tool="create_routine", result="ran") == 1


@pytest.mark.parametrize("asker", [chat, job])
def test_what_an_answer_quotes_stays_out_of_state_journal_and_history(asker):
    home = with_mail()
    asker(home, SEARCH, answer=f"Bob wrote about {SUBJECT}: {BODY}")
    assert SUBJECT not in stored(home) and "vault combination" not in stored(home)


def test_a_later_turn_reads_what_an_earlier_one_found():
    home = with_mail()
    mail(home, "long", body="word " * 200 + "The end.")
    home.do("archive", item="long")
    chat(home, SEARCH)
    assert "The end." in chat(home, ("read_mail", {"id": "long"}))


@pytest.mark.parametrize("calls", [[], [("search_mail", {"person": "cy"})]])
def test_a_later_turns_message_does_not_quote_what_an_earlier_one_found(calls):
    home = with_mail(tools=FETCH)
    mail(home, "m2", sender="cy@example.com", subject="Lunch", body="Noon.")
    home.advance("5m")
    chat(home, SEARCH)
    chat(home, *calls, ("fetch", {}), answer=f"Bob wrote: {BODY}")
    home.do("outage", "1h", channel="phone")
    decide(home, "approve")
    assert "vault combination" not in stored(home)
    assert "Bob wrote" in stored(home)


@pytest.mark.parametrize("access", ["", 'access = "read-and-draft"'])
def test_a_quotation_is_still_told_after_a_crash(access):
    home = with_mail(access)
    home.reply(routine="job", tool="search_mail", times=1)
    home.reply(routine="job", fail="hang", times=1)
    home.reply(f"Bob: {BODY}", routine="job")
    home.do("run", routine="job")
    home.advance("30s")
    home.do("crash", "1m")
    home.advance("3m")
    assert outcomes(home, routine="job") == ["notify"] and "vault combination" not in stored(home)


def test_a_bots_own_tool_of_the_same_name_is_called_and_is_not_harmless():
    home = with_mail(tools=[{"name": "search_mail", "writes": False}])
    chat(home, SEARCH, ("read_calendar", {}), SEARCH)
    assert (called(home), home.count("tool_call", result="parked")) == (["search_mail"], 1)
