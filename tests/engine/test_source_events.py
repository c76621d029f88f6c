"""Mail and meetings raise events. The watch checks at :02, :07 and so on."""

from dataclasses import replace

import pytest

from tests.support.runs import called, shown
from tests.support.watching import BODY, MODEL, SUBJECT, mail, meeting, stored, watching
from watchbill.engine.queries.source_events import never_raised
from watchbill.errors import ConfigError
from watchbill.simulation.home import SimulatedHome

PRIYA = "Priya Nair <priya@example.org>"


def listening(on="mail.received", keys="", **more):
    home = watching(after=f'[routines.tell]\non = "{on}"\nprompt = "Tell me."\n{keys}\n', **more)
    home.advance("3m")
    return home


def runs(home, span="10m"):
    home.advance(span)
    return home.count("run_started", routine="tell")


def seen(home):
    store = home.simulator.store
    return "".join(
        line["text"] for line in store.thread(home.records("run_started", routine="tell")[-1]["run"])
    )


def test_without_a_listener_nothing_is_stored():
    home = watching()
    mail(home)
    home.advance("10m")
    assert home.count("transition", chart="event") == 0


def test_a_mail_is_one_event_across_a_restart_and_a_second_watch():
    home = listening(keys='[routines.second]\nevery = "5m"\nchecks = ["mail"]')
    mail(home)
    assert runs(home) == 1 and BODY in seen(home)
    home.do("crash", "1m")
    assert runs(home, "20m") == 1


@pytest.mark.parametrize(("fate", "told"), [("flag", BODY), ("delete", "moved or deleted")])
def test_a_waiting_event_holds_no_text_and_its_mail_is_read_back(fate, told):
    home = listening()
    home.do("pause", routine="tell")
    mail(home)
    home.advance("10m")
    assert home.view().tables.named_events
    assert not any(text in stored(home) for text in (SUBJECT, BODY, "bob@example.com"))
    home.do(fate, item="m1")
    home.do("crash", "1m")
    home.advance("2m")
    home.do("resume", routine="tell")
    assert runs(home) == 1 and told in seen(home)


def test_its_run_is_confined_and_holds_outside_text():
    home = listening(keys="allow_recursive_scheduling = true", tools=[{"name": "fetch", "writes": False}])
    home.reply(routine="tell", tool="fetch", times=1)
    home.reply(routine="tell", tool="pause_routine", args={"id": "watch"}, times=1)
    mail(home)
    assert (runs(home), called(home), home.count("tool_call", result="refused")) == (1, [], 2)


def test_a_run_that_only_reads_gets_the_mail_too():
    home = listening(keys='access = "read-and-draft"')
    mail(home)
    assert runs(home) == 1 and BODY in seen(home)


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ('sender = "priya"', 1),
        ('sender = "Nair, Priya"', 1),
        ('sender = " Priya <PRIYA@example.org>"', 1),
        ('sender = "@example.org"', 1),
        ('sender = "riya"', 0),
        ('sender = "a@example.org"', 0),
        ('subject = "PAYROLL  figures"', 1),
        ('subject = "payroll"\nsender = "ben"', 0),
        ('thread = "<s1>"', 1),
        ('thread = "s2"', 0),
    ],
)
def test_a_filter_needs_no_model(keys, count):
    home = listening(keys=keys)
    mail(home, sender=PRIYA, answers="s1")
    assert runs(home) == count


def test_an_out_of_office_note_passes_no_filter():
    home = listening(keys='sender = "priya"')
    mail(home, sender=PRIYA, auto_reply=True)
    assert runs(home) == 0


def test_only_an_answer_to_the_persons_mail_is_answered():
    home = listening("mail.answered")
    home.do("send", id="s1", to="priya@example.org", body="Could you look?")
    mail(home, "other")
    assert runs(home) == 0
    mail(home, "re", sender=PRIYA, answers="s1")
    assert runs(home) == 1 and '"answers": "s1"' in seen(home)


def test_a_chat_sets_up_a_routine_that_runs_once():
    home = watching()
    keys = {"id": "tell", "prompt": "Say so.", "on": "mail.received", "sender": "Priya", "once": True}
    home.reply(bot="assistant", tool="create_routine", args=keys, times=1)
    home.do("say", bot="assistant", text="Tell me when Priya answers")
    mail(home, "other")
    assert runs(home) == 0
    mail(home, "m1", sender=PRIYA)
    mail(home, "m2", sender=PRIYA)
    assert runs(home) == 1
    mail(home, "m3", sender=PRIYA)
    assert (runs(home), home.routine("tell")["paused_because"]) == (1, "finished")
    assert not home.view().tables.named_events and not home.status()["problems"]
    home.do("resume", routine="tell")
    mail(home, "m4", sender=PRIYA)
    assert runs(home) == 2


def test_neither_a_run_by_hand_nor_a_failed_one_uses_up_once():
    home = listening(keys="once = true")
    home.do("run", routine="tell")
    assert runs(home) == 1
    home.reply(routine="tell", fail="fatal", times=1)
    mail(home)
    assert (runs(home), home.routine("tell")["state"]) == (2, "idle")


def test_a_workflow_that_hears_any_event_hears_no_mail(tmp_path):
    (tmp_path / "any.yaml").write_text(
        'states: {a: {transitions: [{event: "*", target: b}]}, b: {final: true}}'
    )
    home = watching(after='[routines.any]\non = "go"\nworkflow = "any.yaml"', model="", folder=tmp_path)
    home.do("emit", event="go")
    mail(home)
    home.advance("10m")
    assert [each.state for each in home.view().tables.instances.values()] == ["a"]


def test_an_emit_of_that_name_is_confined_reads_nothing_and_passes_no_filter():
    picky = '[routines.picky]\non = "mail.received"\nsender = "bob"\nprompt = "."'
    home = listening(keys=f"allow_recursive_scheduling = true\n{picky}")
    home.do("pause", routine="watch")
    mail(home)
    home.do("emit", event="mail.received", data={"mail": "m1", "source": "inbox"})
    assert (runs(home), home.count("run_started", routine="picky")) == (1, 0)
    assert BODY not in shown(home) and not {"create_routine", "read_mail"} & set(home.world.offered)
    assert never_raised(home.view()) == ["mail.received"]


def test_a_meeting_starts_once_with_its_reminder():
    home = listening("meeting.starting", 'subject = "e1"')
    meeting(home, "1h")
    meeting(home, "1h", "e2")
    assert runs(home, "30m") == 0
    assert runs(home, "25m") == 1 and "Meeting e1" in seen(home)
    home.do("crash", "1m")
    assert runs(home, "1h") == 1


def test_a_meeting_changes_by_time_title_place_or_being_off_and_not_by_passing():
    home = listening("meeting.changed")
    meeting(home, "5h")
    meeting(home, "1h", "passing")
    assert runs(home) == 0
    meeting(home, "6h")
    assert runs(home) == 1
    meeting(home, "6h", title="Renamed")
    assert runs(home) == 2
    home.do("pause", routine="tell")
    calendar = home.world.calendars["work"]
    home.do("crash", "1m")
    calendar["e1"] = replace(calendar["e1"], location="Room 9")
    home.advance("10m")
    home.do("crash", "1m")
    home.advance("2m")
    home.do("resume", routine="tell")
    assert runs(home) == 3 and "Room 9" in seen(home)
    meeting(home, "6h", status="cancelled")
    assert runs(home, "2d") == 4 and '"gone": true' in seen(home)


def test_copies_of_a_meeting_change_once():
    home = listening("meeting.changed", '[calendars.home]\nics = "home.ics"')
    for count, keys in enumerate(
        [{"starts": "5h"}, {"starts": "6h"}, {"starts": "6h", "status": "cancelled"}]
    ):
        for source in ("work", "home"):
            meeting(home, id=source, title="Lunch", source=source, **keys)
        assert runs(home) == count


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ('on = "mail"', "Use mail.received or mail.answered"),
        ('on = "mail.recieved"', "Use mail.received"),
        ('on = "meeting.starting"', "no source"),
        ('on = "deploy"\nsender = "ben"', "filters events"),
        ('on = "meeting.changed"\nthread = "x"', "filters events"),
        ('every = "1h"\nonce = true', "has once"),
        ('on = "mail.received"\nmodel = "b"\n[models.b]\napi = "command"\ncommand = ["b"]', "an agent"),
        ('on = "mail.received"\n[bots.a]\napps = "calendar"', "may not read mail"),
    ],
)
def test_what_could_never_fire_is_refused(keys, problem):
    with pytest.raises(ConfigError, match=problem):
        SimulatedHome(f'{MODEL}[mail.a]\nmaildir = "a"\n[routines.tell]\nprompt = "."\n{keys}')


def test_a_run_on_a_mail_is_told_to_use_its_own_words():
    home = listening()
    mail(home)
    assert runs(home) == 1 and "your own words" in seen(home)


def test_two_mails_in_one_check_are_one_event_for_a_routine_that_runs_once():
    home = listening(keys="once = true")
    mail(home, "m1")
    mail(home, "m2")
    assert (runs(home), home.count("transition", chart="event", to="passed-over")) == (1, 1)
    assert seen(home).count(BODY) == 1
