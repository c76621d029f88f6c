"""Whatever waits is taken up again, in whichever order its obstacles come and go."""

from datetime import timedelta

from tests.support.watching import mail, meeting, sent, watching
from watchbill.engine.effects import ReadMail
from watchbill.simulation.home import SimulatedHome


def test_a_command_whose_bot_became_busy_while_it_waited_for_room_runs_once_the_bot_is_free():
    routines = {"a": {"on": "go", "command": ["work"]}, "b": {"on": "go", "command": ["work"], "bot": "ada"}}
    home = SimulatedHome({"limits": {"max_running": 1}, "bots": {"ada": {}}, "routines": routines})
    home.reply(takes="4m")
    home.do("emit", event="go")
    home.advance("1m")
    home.do("busy", "9m", bot="ada")
    home.advance("1h")
    started = [(record["routine"], record["at"][14:16]) for record in home.records("run_started")]
    assert started == [("a", "00"), ("b", "10")]


def test_a_late_reminder_waits_for_its_calendar_and_not_for_a_slow_mailbox():
    home = watching()
    meeting(home, "1h")
    home.advance("10m")
    perform = home.world.perform

    def slow_mail(effect, *more):
        takes, value = perform(effect, *more)
        return timedelta(minutes=3) if isinstance(effect, ReadMail) else takes, value

    home.world.perform = slow_mail
    home.do("sleep", "48m")
    home.advance("1h")
    assert sent(home, "reminder") == ["01T00:58"]


def test_a_helper_that_hangs_is_given_up_even_after_the_helpers_were_removed():
    home = watching(after='[helpers]\nextract = "small"\ndecide = "small"\n')
    home.reply(fail="hang", times=1)
    mail(home)
    home.advance("3m")
    home.do("reconfigure", config={"helpers": False})
    home.advance("1h")
    assert home.count("helper_failed") == 1
    assert home.count("run_ended", routine="watch") == 1
