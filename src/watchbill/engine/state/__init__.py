"""The stored documents. They hold ids, times and the reasons shown, never a mail's subject or body.

This is the stored format: a new field needs a default, and any other change needs a migration.
"""

from watchbill.engine.state.base import SINGLE, Charted, Document
from watchbill.engine.state.home import Bot, Handover, Home, Move, Routine
from watchbill.engine.state.incidents import Case, Incident, Streak
from watchbill.engine.state.problems import Notice, Problem, ProblemKind, SeenEvent
from watchbill.engine.state.runs import (
    Delivery,
    Instance,
    LiveStep,
    Note,
    Outcome,
    PendingCall,
    Run,
    RunKind,
    Traits,
)
from watchbill.engine.state.watch import (
    Brief,
    Entry,
    KeptMail,
    KeptMeeting,
    Ledger,
    Morning,
    Read,
    Setup,
    Source,
)

__all__ = [
    "SINGLE",
    "Bot",
    "Brief",
    "Case",
    "Charted",
    "Delivery",
    "Document",
    "Entry",
    "Handover",
    "Home",
    "Incident",
    "Instance",
    "KeptMail",
    "KeptMeeting",
    "Ledger",
    "LiveStep",
    "Morning",
    "Move",
    "Note",
    "Notice",
    "Outcome",
    "PendingCall",
    "Problem",
    "ProblemKind",
    "Read",
    "Routine",
    "Run",
    "RunKind",
    "SeenEvent",
    "Setup",
    "Source",
    "Streak",
    "Traits",
]
