"""What a check that finds nothing costs, and that saving on it loses nothing."""

from tests.support.schedules import change, home_with, starts
from tests.support.watching import asking_mail, watching


def commits(home):
    return home.simulator.store.load().tick


def test_a_quiet_check_is_one_commit_with_two_transitions():
    home = watching()
    home.advance("1h")
    before, transitions = commits(home), home.count("transition")
    home.advance("50m")
    assert (commits(home) - before, home.count("transition") - transitions) == (10, 20)


def test_the_start_of_a_check_reaches_the_journal_with_its_end():
    home = watching()
    home.advance("1h")
    journal = [each for each in home.simulator.store.journal("watch") if each.get("chart") == "routine"]
    assert [each["to"] for each in journal[:2]] == ["idle", "checking"]
    assert journal[0]["tick"] == journal[1]["tick"]


def test_a_crash_during_a_check_loses_no_mail():
    home = watching()
    home.advance("1h")
    asking_mail(home)
    home.do("crash", "1m", after="read")
    home.advance("30m")
    assert len(home.brief()["important"]) == 1


def test_a_waiting_slot_runs_as_soon_as_its_routine_goes_to_a_free_bot():
    home = home_with({"bots": {"ada": {}, "bo": {}}}, every="2h", bot="ada")
    home.do("busy", "4h", bot="ada")
    home.advance("130m")
    change(home, bot="bo")
    home.advance("1m")
    assert starts(home) == ["02:10"]
