"""Compares every stored document before and after each guard, step and tick of any engine."""

from watchbill.engine.concerns import MACHINES
from watchbill.engine.core import Engine
from watchbill.engine.loop import Loop
from watchbill.engine.outputs import Order, Taken
from watchbill.engine.tables import encode


class StrayChange(AssertionError):
    pass


def _stored(document):
    fields = encode(document)
    if document.table == "home":
        del fields["serial"]  # The counter behind ids belongs to no chart.
    return fields


class Audit:
    def __init__(self, monkeypatch):
        self.steps = 0
        self._tables, self._known, self._saved = None, {}, False
        monkeypatch.setattr(Engine, "tick", self._around_tick(Engine.tick))
        monkeypatch.setattr(Loop, "_step", self._around_step(Loop._step))
        for machine in MACHINES:
            monkeypatch.setitem(vars(machine), "react", self._around_react(machine.react))
            for name, guard in getattr(machine, "guards", {}).items():
                monkeypatch.setitem(machine.guards, name, self._around_guard(name, guard))

    def _look(self, tables):
        return {
            (table, id): _stored(each) for table, kept in tables.by_name.items() for id, each in kept.items()
        }

    def _changes(self, tables):
        """The fields of each document that differ from the last look."""
        before, now = self._known, self._look(tables)
        if tables is not self._tables:
            before = now
        self._tables, self._known = tables, now
        keys = () if before == now else before.keys() | now.keys()
        pairs = {key: (before.get(key, {}), now.get(key, {})) for key in keys}
        return {
            key: {field for field in old.keys() | new.keys() if old.get(field) != new.get(field)}
            for key, (old, new) in pairs.items()
            if old != new
        }

    def _refuse(self, changes, culprit):
        for (table, id), fields in changes.items():
            raise StrayChange(f"{culprit} changed {', '.join(sorted(fields))} of {id} in {table}.")

    def _around_tick(self, tick):
        def audited(engine, *arguments):
            self._refuse(self._changes(engine.view.tables), "Something between ticks")
            result = tick(engine, *arguments)
            self._refuse(self._changes(engine.view.tables), "Something outside a step")
            return result

        return audited

    def _around_step(self, step):
        def audited(loop, machine, document, name, event):
            tables, key, state = loop.view.tables, (document.table, document.id), document.state
            self._refuse(self._changes(tables), "Something outside a step")
            self.steps, self._saved = self.steps + 1, False
            result = step(loop, machine, document, name, event)
            changes = self._changes(tables)
            own = changes.pop(key, set())
            self._refuse(changes, f"A step of {machine.title} on {name}")
            if (
                own
                and not self._saved
                and not (own == {"state"} and _is_same(machine, state, encode(document)["state"]))
            ):
                self._refuse({key: own}, f"An unsaved step on {name}")
            return result

        return audited

    def _around_react(self, react):
        def audited(*arguments):
            for output in react(*arguments):
                self._saved |= output is Order.FORGET or (type(output) is Taken and output.saved)
                yield output

        return audited

    def _around_guard(self, name, guard):
        def audited(view, document, event):
            before = _stored(document)  # A change to any other shows when the step ends.
            answer = guard(view, document, event)
            if _stored(document) != before:
                raise StrayChange(f"The guard {name} changed its document.")
            return answer

        return audited


def _is_same(machine, before, after):
    """An empty state is the initial one."""
    return not before and after == machine.stepper.initial
