"""Bounded lists of digests that prevent duplicates, such as of mail already seen."""

from watchbill.charts.repeats import LedgerChart
from watchbill.engine import events
from watchbill.engine.common import is_reader
from watchbill.engine.machine import BuiltIn
from watchbill.engine.queries.bots import joined
from watchbill.engine.state import Ledger
from watchbill.engine.view import View, digest


def create(view: View, event: events.For) -> Ledger:
    return Ledger(id=event.to)


def orphaned(view: View, ledger: Ledger, _: events.Event) -> bool:
    return "/" in ledger.id and not is_reader(view, ledger.id.partition("/")[2])


def add_digests(view: View, ledger: Ledger, entered: events.EnterInLedger) -> None:
    ledger.digests = [*ledger.digests, *map(digest, entered.ids)][-view.limits.seen_mail :]


def merge_digests(view: View, ledger: Ledger, moved: events.MovedIn) -> None:
    ledger.digests = joined(ledger.digests, moved.document.digests)[-view.limits.seen_mail :]


machine = BuiltIn(LedgerChart, Ledger, globals())
