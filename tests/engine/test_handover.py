"""Who owns the briefing routine, and how a routine changes hands."""

from collections import Counter
from datetime import timedelta
from itertools import count

import pytest

from tests.support.watching import asking_mail, mail, watching
from watchbill.engine.inputs import Assign, Freeze
from watchbill.errors import InputError, Refused

CHIEF = "[bots.ada]\nchief = true\n[bots.bob]\n"
OWN = {"every": "5m", "checks": ["mail"], "deliver": "brief"}
TASK = '[routines.review]\nevery = "1h"\nprompt = "Review."\nbot = "ada"\ngrant = "question"\n'


def chiefs_home(after=""):
    home = watching(after=CHIEF + after)
    home.advance("1m")
    return home


def sorting_home(after="", **reply):
    """The watch's run lasts from minute 2 to minute 12, and it is minute 5."""
    home = chiefs_home(after)
    home.reply(**(reply or {"important": ["m1"]}), takes="10m", times=1)
    mail(home)
    home.advance("4m")
    return home


def assistant_appears(home, routines=None, **keys):
    home.do("reconfigure", config={"bots": {"max": {"assistant": True, **keys}}, "routines": routines or {}})


def add_second(home):
    home.do("reconfigure", config={"routines": {"second": OWN}})


def standing(home, routine="watch"):
    return home.routine(routine)["bot"], home.routine(routine)["state"]


def on(home):
    return [each["id"] for each in home.status()["routines"] if each["state"] != "paused"]


def handled(home):
    return [(run["bot"], item) for run in home.records("run_started") for item in run["items"]]


@pytest.mark.parametrize(
    ("kind", "bots", "expected"),
    [
        ("personal", "", "assistant"),
        ("personal", "[bots.bob]\n[bots.zoe]\nchief = true\n[bots.ada]\nchief = true\nteam = 'b'", "zoe"),
        ("personal", CHIEF + "[bots.max]\nassistant = true\nhidden = true", "max"),
        ("team", "[bots.max]\nassistant = true\n" + CHIEF, "ada"),
    ],
)
def test_the_proactive_bot_is_a_personal_homes_assistant_or_else_the_first_chief(kind, bots, expected):
    assert watching(f'kind = "{kind}"', bots).status()["proactive_bot"] == expected


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("while_down", [False, True])
def test_an_assistant_that_appears_at_a_start_or_a_reload_gets_the_watch(while_down, hidden):
    home = chiefs_home()
    if while_down:
        home.do("crash", "1m")
    assistant_appears(home, hidden=hidden)
    home.advance("1h")
    moves = home.records("transition", chart="routine", contains="handed-over")
    assert [move["to"] for move in moves] == ["handed-over", "idle"]
    assert [(each["source"], each["bot"]) for each in home.records("handover")] == [("ada", "max")]
    assert standing(home) == ("max", "idle")


def test_a_team_home_hands_nothing_over():
    home = watching('kind = "team"', CHIEF + '[routines.scan]\nevery = "5m"\nchecks = ["mail"]')
    home.advance("1m")
    assistant_appears(home)
    assert (home.routine("scan")["bot"], home.count("transition", chart="handover")) == ("ada", 0)


def test_a_home_that_turns_personal_again_hands_the_watch_to_its_assistant():
    home = chiefs_home()
    home.do("reconfigure", config={"kind": "team"})
    assistant_appears(home)
    home.do("reconfigure", config={"kind": "personal"})
    assert standing(home) == ("max", "idle")


def test_the_chief_keeps_its_other_routines():
    home = chiefs_home(TASK)
    assistant_appears(home)
    assert standing(home, "review") == ("ada", "idle")


def test_a_paused_watch_arrives_paused_and_can_be_resumed():
    home = chiefs_home()
    home.do("pause", routine="watch")
    assistant_appears(home)
    mail(home)
    home.advance("1h")
    assert (standing(home), handled(home)) == (("max", "paused"), [])
    home.do("resume", routine="watch")
    home.advance("5m")
    assert handled(home) == [("max", "m1")]


def test_a_handover_waits_for_the_run_and_keeps_the_cursor():
    home = sorting_home()
    assistant_appears(home)
    mail(home, "m2")
    home.advance("6m")
    assert standing(home) == ("ada", "running")
    home.advance("1h")
    assert handled(home) == [("ada", "m1"), ("max", "m2")]


def test_a_pause_while_the_handover_waits_holds():
    home = sorting_home()
    assistant_appears(home)
    home.do("pause", routine="watch")
    home.advance("1h")
    assert standing(home) == ("max", "paused")


def test_a_handover_waits_for_a_parked_run():
    home = sorting_home(
        '[routines.watch]\naccess = "grant"\ngrant = "question"', tool="ask_person", args={"question": "Now?"}
    )
    home.advance("10m")
    assistant_appears(home)
    home.advance("1h")
    assert (home.count("tool_call", result="parked"), home.count("handover")) == (1, 0)
    home.do("approve", routine="watch")
    home.advance("1m")
    assert standing(home) == ("max", "idle")


def test_a_backed_off_watch_serves_the_rest_of_its_wait():
    home = failed_once()
    retry_at = home.routine("watch")["retry_at"]
    assistant_appears(home)
    assert (standing(home), home.routine("watch")["retry_at"]) == (("max", "backed-off"), retry_at)
    home.advance("1h")
    assert [run["at"] for run in home.records("run_started", bot="max")] == [retry_at]


def test_a_watch_that_waited_for_the_busy_chief_goes_on_with_the_assistant():
    home = chiefs_home()
    home.do("busy", "30m", bot="ada")
    mail(home)
    home.advance("3m")
    assert standing(home) == ("ada", "waiting-busy")
    assistant_appears(home)
    home.advance("1m")
    assert handled(home) == [("max", "m1")]
    home.advance("1h")
    assert handled(home) == [("max", "m1")]


def test_the_throttle_count_stays():
    home = sorting_home("[limits]\nruns_per_day = 1")
    assistant_appears(home)
    mail(home, "m2")
    home.advance("23h")
    assert handled(home) == [("ada", "m1")]
    home.advance("2h")
    assert handled(home) == [("ada", "m1"), ("max", "m2")]


def test_old_cards_stay_and_the_first_new_card_introduces_itself():
    home = chiefs_home()
    asking_mail(home)
    home.advance("25h")
    old = home.simulator.store.thread("brief-ada")
    assistant_appears(home)
    home.advance("1d")
    assert old and home.simulator.store.thread("brief-ada") == old
    assert home.simulator.store.thread("brief-max")
    assert ["introduction" in card for card in home.records("brief", bot="max")] == [True, False]
    assert home.count("delivery", kind="brief") == 1


def by_command(home):
    home.command(Assign("watch", "ada"))


def in_the_file(home):
    home.do("reconfigure", config={"routines": {"watch": {"bot": "ada"}}})


@pytest.mark.parametrize("put_back", [by_command, in_the_file])
@pytest.mark.parametrize("after", ["1m", "1h"], ids=["while it waits", "once it is done"])
def test_put_back_on_the_chief_it_stays_there(put_back, after):
    home = sorting_home()
    assistant_appears(home)
    home.advance(after)
    put_back(home)
    home.do("crash", "1m")
    home.advance("1h")
    home.do("reconfigure", config={"bots": {"max": False}})
    assistant_appears(home)
    assert standing(home) == ("ada", "idle")


def test_a_bot_named_in_the_same_edit_as_the_assistant_keeps_the_watch():
    home = chiefs_home()
    assistant_appears(home, {"watch": {"bot": "ada"}})
    assert standing(home) == ("ada", "idle")


def test_an_assistant_that_leaves_while_the_handover_waits_gets_nothing():
    home = sorting_home()
    assistant_appears(home)
    home.do("reconfigure", config={"bots": {"max": False}})
    home.advance("1h")
    assert (standing(home), home.count("transition", to="handed-over")) == (("ada", "idle"), 0)


def test_an_assistant_does_not_overrule_an_assign_that_waits():
    home = sorting_home()
    assert home.command(Assign("watch", "bob"))["waits"]
    assistant_appears(home)
    home.advance("1h")
    assert standing(home) == ("bob", "idle")


def test_a_frozen_home_hands_nothing_over():
    home = chiefs_home()
    home.command(Freeze())
    assistant_appears(home)
    assert home.count("handover") == 0
    with pytest.raises(Refused, match="frozen"):
        home.command(Assign("watch", "bob"))


@pytest.mark.parametrize("make_home", [chiefs_home, sorting_home])
def test_the_arriving_watch_pauses_a_briefing_routine_declared_with_the_assistant(make_home):
    home = make_home()
    assistant_appears(home, {"own": OWN | {"bot": "max"}})
    mail(home, "m2")
    home.advance("1h")
    assert (on(home), standing(home), standing(home, "own")) == (
        ["watch"],
        ("max", "idle"),
        ("max", "paused"),
    )
    assert (
        home.count("run_started", contains="m2") == home.count("run_started", routine="watch", bot="max") == 1
    )


def test_a_watch_that_arrives_paused_is_still_the_one():
    home = chiefs_home()
    home.do("pause", routine="watch")
    assistant_appears(home, {"own": OWN})
    assert on(home) == []


@pytest.mark.parametrize("make_home", [chiefs_home, sorting_home])
def test_of_several_briefing_routines_the_one_that_was_on_stays_on(make_home):
    home = make_home()
    add_second(home)
    assistant_appears(home)
    home.advance("1h")
    assert (standing(home), standing(home, "second")) == (("max", "paused"), ("max", "idle"))
    assert max(Counter(item for _, item in handled(home)).values(), default=1) == 1


def test_resuming_another_briefing_routine_pauses_the_current_one_and_no_mail_is_read_by_both():
    home = sorting_home()
    add_second(home)
    home.advance("1h")
    mail(home, "m2")
    home.advance("1h")
    home.do("resume", routine="watch")
    home.advance("1h")
    assert (on(home), handled(home)) == (["watch"], [("ada", "m1"), ("ada", "m2")])


def test_a_briefing_routine_resumed_while_the_handover_waits_stays_on():
    home = sorting_home()
    assistant_appears(home, {"own": OWN})
    home.do("pause", routine="own")
    home.do("resume", routine="own")
    home.advance("1h")
    assert (on(home), standing(home)) == (["own"], ("max", "paused"))


def test_assign_moves_a_task_for_good_and_keeps_its_grid():
    home = chiefs_home(TASK)
    assert not home.command(Assign("review", "bob"))["waits"]
    home.do("crash", "1m")
    home.advance("1h")
    assert [(run["at"][11:16], run["bot"]) for run in home.records("run_started")] == [("01:00", "bob")]


def test_a_slot_that_waited_for_a_busy_bot_runs_on_the_new_one():
    home = chiefs_home(TASK)
    home.do("busy", "90m", bot="ada")
    home.advance("1h")
    assert standing(home, "review") == ("ada", "waiting-busy")
    home.command(Assign("review", "bob"))
    assert (home.count("run_started", bot="bob"), home.count("skip")) == (1, 0)


def test_an_event_that_came_during_the_run_goes_along_to_the_new_bot():
    home = chiefs_home('[routines.react]\non = "ping"\nprompt = "React."')
    home.reply("Done.", routine="react", takes="10s")
    home.do("emit", event="ping")
    home.do("emit", event="ping")
    home.command(Assign("react", "bob"))
    home.advance("1h")
    assert [run["bot"] for run in home.records("run_started")] == ["ada", "bob"]


@pytest.mark.parametrize(("routine", "bot"), [("wach", "bob"), ("watch", "rob")])
def test_assign_refuses_an_unknown_name(routine, bot):
    home = chiefs_home()
    with pytest.raises(InputError, match="Did you mean"):
        home.command(Assign(routine, bot))
    assert standing(home) == ("ada", "idle")


def crash_after_commit(home, number, effects_begun):
    """Returns a list that holds the time of the crash, once it has come."""
    simulator, commits, crashed = home.simulator, count(1), []
    commit = simulator.commit

    def commit_then_crash(tick):
        dies = tick.commit is not None and next(commits) == number
        if dies and not effects_begun:
            tick.effects = []
        commit(tick)
        documents = simulator.store.load().tables["routines"].values()
        assert sum(each["state"] not in ("paused", "handed-over") for each in documents) <= 1
        if dies:
            crashed.append(simulator.now)
            simulator.crash(timedelta())

    simulator.commit = commit_then_crash
    return crashed


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("effects_begun", [False, True])
def test_a_crash_after_any_commit_is_finished_at_the_next_start(effects_begun, paused):
    for number in count(1):
        home = sorting_home('[routines.watch]\nprompt = "Mind the auditors."')
        if paused:
            home.do("pause", routine="watch")
        crashed = crash_after_commit(home, number, effects_begun)
        assistant_appears(home, {"own": OWN})
        mail(home, "m2")
        home.advance("20m")
        assert (home.routine("watch")["bot"], home.count("handover")) == ("max", 1)
        assert on(home) == ([] if paused else ["watch"])
        assert sorted(item for _, item in handled(home)) in (["m1", "m2"], ["m1"] if paused else None)
        assert home.simulator.engine.view.specs["watch"].prompt == "Mind the auditors."
        if not crashed:
            break
    assert number > 3


def failed_once():
    home = chiefs_home()
    home.reply(fail="fatal", times=1, routine="watch")
    mail(home)
    home.advance("65s")
    return home


def test_a_briefing_routine_declared_with_the_assistant_does_not_cut_the_backoff_short():
    home = failed_once()
    retry_at = home.routine("watch")["retry_at"]
    assistant_appears(home, {"own": OWN})
    assert (standing(home), home.routine("watch")["retry_at"]) == (("max", "backed-off"), retry_at)
    assert home.routine("own")["paused_because"] == "replaced"


def test_naming_the_new_assistant_in_the_file_still_waits_for_the_run():
    home = sorting_home()
    assistant_appears(home, {"watch": {"bot": "max"}})
    assert standing(home) == ("ada", "running")
    home.advance("1h")
    assert [(each["source"], each["bot"]) for each in home.records("handover")] == [("ada", "max")]


def test_a_failure_stays_in_the_brief_through_a_handover():
    home = failed_once()
    problems = home.status()["problems"]
    assistant_appears(home)
    assert problems and home.status()["problems"] == problems


def test_putting_a_routine_on_its_own_bot_is_no_handover():
    home = chiefs_home()
    assert home.command(Assign("watch", "ada")) == {"routine": "watch", "bot": "ada", "waits": False}
    assert (standing(home), home.count("handover")) == (("ada", "idle"), 0)


def test_the_watch_stays_on_if_another_briefing_returns_as_the_assistant_appears():
    home = chiefs_home()
    home.do("reconfigure", config={"routines": {"second": OWN | {"bot": "bob"}}})
    home.do("reconfigure", config={"routines": {"second": False}})
    home.do("resume", routine="watch")
    assistant_appears(home, {"second": OWN | {"bot": "bob"}})
    assert (standing(home), on(home)) == (("max", "idle"), ["watch"])


def test_a_paused_briefing_that_lands_on_an_ordinary_bot_pauses_no_other():
    home = chiefs_home()
    add_second(home)
    home.do("resume", routine="watch")
    home.do("pause", routine="watch")
    home.do("resume", routine="second")
    home.command(Assign("watch", "bob"))
    assert (standing(home), on(home)) == (("bob", "paused"), ["second"])


def test_a_briefing_on_an_ordinary_bot_stays_there_when_an_assistant_appears():
    home = chiefs_home()
    home.command(Assign("watch", "bob"))
    assistant_appears(home)
    assert (home.routine("watch")["bot"], home.count("handover")) == ("bob", 1)


def test_the_watch_of_a_chief_who_steps_down_as_the_assistant_appears_is_handed_over():
    home = chiefs_home()
    home.do("reconfigure", config={"bots": {"ada": {"chief": False}, "max": {"assistant": True}}})
    assert home.routine("watch")["bot"] == "max"


def test_a_bot_that_had_the_watch_before_it_became_the_assistant_is_still_handed_it():
    home = chiefs_home()
    home.command(Assign("watch", "bob"))
    home.command(Assign("watch", "ada"))
    home.do("reconfigure", config={"bots": {"bob": {"assistant": True}}})
    assert home.routine("watch")["bot"] == "bob"


def test_a_watch_that_is_edited_to_deliver_to_the_brief_replaces_the_one_that_did():
    home = chiefs_home('[routines.second]\nevery = "5m"\nchecks = ["mail"]\n')
    home.do("reconfigure", config={"routines": {"second": {"deliver": "brief"}}})
    assert on(home) == ["second"]
