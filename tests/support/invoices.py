"""A home whose workflow `dunning` has an instance for each invoice."""

from watchbill.simulation.home import SimulatedHome

CONFIG = """
routines.dunning = { on = "sent", workflow = "dunning.yaml", key = "{trigger.id}", grant = "question" }
"""
CHART = """
name: dunning
states:
  waiting:
    invoke: {type: wait, content: "{trigger.due}"}
    transitions: [{event: done, target: asking}, {event: paid, target: end}]
  asking:
    invoke: {type: approve, content: "Remind {key}?"}
    transitions: [{event: approved, target: resting}, {event: denied paid, target: end}]
  resting:
    transitions: [{event: paid, target: end}]
  end: {final: true}
"""


def invoice(id, due="3d", **more):
    """With a `due` that is no time, its instance fails at once."""
    return {"id": id, "due": due, **more}


def write_home(folder, config="", chart=CHART):
    (folder / "watchbill.toml").write_text(CONFIG + config)
    (folder / "dunning.yaml").write_text(chart)
    return folder


def dunning_home(folder, *invoices, config="", chart=CHART):
    write_home(folder, config, chart)
    home = SimulatedHome(CONFIG + config, folder=folder)
    for data in invoices:
        home.do("emit", event="sent", data=data)
    home.advance("1m")
    return home
