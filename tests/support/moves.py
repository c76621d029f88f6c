"""Two simulated homes on one inbox and one clock."""

import json

from tests.support.watching import watching
from watchbill.engine.inputs import Export, Freeze, GiveBack, Identify, Import, Undo

EDITED = '[routines.watch]\nprompt = "Mind the auditors."\n'
MAX = '[bots.max]\nassistant = true\ninstructions = "Be brief."\n'
CHIEF = "[bots.ada]\nchief = true\n"
TASK = '[routines.review]\nevery = "1h"\nprompt = "Review."\ngrant = "question"\n'


class Pair:
    def __init__(self, source=MAX + EDITED, destination="", top="", source_top="", **keys):
        self.source = watching(source_top, source)
        self.destination = watching(top, destination, seed=1, **keys)
        self.destination.world.inboxes = self.source.world.inboxes
        self.destination.world.calendars = self.source.world.calendars
        self.advance("3m")

    def advance(self, span):
        self.source.advance(span)
        self.destination.advance(span)

    def export(self):
        self.source.command(Freeze())
        return json.loads(
            json.dumps(self.source.command(Export(self.destination.command(Identify())["home"])))
        )

    def move(self):
        return self.destination.command(Import(self.export()))

    def undo(self):
        return self.source.command(Undo(self.destination.command(GiveBack())))


def owners_and_states(home):
    return {each["id"]: (each["bot"], each["state"]) for each in home.status()["routines"]}


def on(home):
    return [
        name for name, (_, state) in owners_and_states(home).items() if state not in ("paused", "handed-over")
    ]


def handled(home):
    return [item for run in home.records("run_started") for item in run["items"]]


def context(home):
    return home.simulator.engine.view
