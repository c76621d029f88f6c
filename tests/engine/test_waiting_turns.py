"""Whatever waits is taken up again, in whichever order its obstacles come and go."""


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
