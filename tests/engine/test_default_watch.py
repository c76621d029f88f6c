from tests.support.effects import intercept
from tests.support.inbox import MODEL, SOURCES, minutes, watched_home
from watchbill.engine.effects import Probe
from watchbill.engine.inputs import Delete, Freeze, Undo
from watchbill.simulation.home import SimulatedHome

OWN_BRIEFING = {"every": "1h", "checks": ["mail"], "deliver": "brief"}


def routines(home):
    return [routine["id"] for routine in home.status()["routines"]]


def unreachable_home(span):
    home = SimulatedHome(MODEL)
    home.do("outage", span, source="inbox")
    home.do("reconfigure", config={"mail": {"inbox": {"maildir": "inbox"}}})
    return home


def test_a_personal_home_with_a_source_gets_the_watch_unasked():
    watch = watched_home().routine("watch")
    assert (watch["title"], watch["access"]) == ("Keep an eye on my day", "read-and-draft")
    assert watch["schedule"] == "every 5m"


def test_a_home_with_no_source_gets_no_watch():
    home = SimulatedHome(MODEL)
    home.advance("1h")
    assert routines(home) == []


def test_an_unreachable_source_is_probed_each_minute_which_is_no_check():
    home = unreachable_home("630s")
    home.advance("5m")
    home.do("crash")
    home.advance("5m")
    assert (routines(home), home.count("check")) == ([], 0)
    home.advance("2m")
    assert minutes(home, "check", source="inbox") == [11]
    assert home.status()["problems"] == []


def test_a_deleted_watch_is_never_created_again():
    home = watched_home()
    home.advance("3m")
    home.command(Delete("watch"))
    home.do("crash")
    home.do("reconfigure", config={"mail": {"office": {"maildir": "office"}}})
    home.advance("1h")
    assert (routines(home), home.brief()["on"]) == ([], False)


def test_a_paused_watch_stays_paused_over_a_restart():
    home = watched_home()
    home.advance("1s")
    home.do("pause", routine="watch")
    home.do("crash")
    home.advance("1h")
    assert (home.routine("watch")["state"], home.count("check")) == ("paused", 0)


def test_a_team_home_gets_no_watch_and_no_brief():
    home = SimulatedHome('kind = "team"' + SOURCES)
    home.do("meeting", id="review", title="Review", starts="30m")
    home.advance("1h")
    assert (routines(home), home.count("brief"), home.count("check")) == ([], 0, 0)


def test_a_home_that_brings_its_own_briefing_routine_stops_asking_for_a_source():
    home = unreachable_home("1h")
    home.advance("90s")
    assert "no watch" in home.status()["problems"][0]["text"]
    home.do("reconfigure", config={"routines": {"mine": OWN_BRIEFING}})
    home.advance("3h")
    assert (routines(home), home.status()["problems"]) == (["mine"], [])


def test_a_home_that_becomes_a_team_stops_asking_for_a_source():
    home = unreachable_home("1h")
    home.advance("90s")
    home.do("reconfigure", config={"kind": "team"})
    home.advance("3h")
    assert (routines(home), home.status()["problems"]) == ([], [])


def probing_home():
    """Its first probe answers at minute 5."""
    home = watched_home()
    intercept(home, Probe, takes="5m", times=1)
    home.advance("1m")
    return home


def test_a_home_that_becomes_a_teams_during_the_probe_gets_no_watch():
    home = probing_home()
    home.do("reconfigure", config={"kind": "team"})
    home.advance("1h")
    assert routines(home) == []


def test_a_home_that_freezes_during_the_probe_gets_its_watch_only_after_the_undo():
    home = probing_home()
    home.command(Freeze())
    home.advance("1h")
    assert routines(home) == []
    home.command(Undo())
    assert routines(home) == ["watch"]


def test_a_briefing_that_is_declared_during_the_probe_takes_the_place_of_the_default_watch():
    home = probing_home()
    home.do("reconfigure", config={"routines": {"mine": OWN_BRIEFING}})
    home.advance("1h")
    assert routines(home) == ["mine"]


def test_a_probe_that_a_crash_cut_off_is_made_again():
    home = probing_home()
    home.do("crash")
    assert routines(home) == ["watch"]


def test_a_reload_lets_the_probe_finish():
    home = probing_home()
    probes = intercept(home, Probe)
    home.do("reconfigure", config={"timezone": "Europe/Berlin"})
    home.advance("5m")
    assert (probes, routines(home)) == ([], ["watch"])
