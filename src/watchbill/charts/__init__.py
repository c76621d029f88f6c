"""The declared machines. Every decision of the engine is a guarded transition in one of them."""

from watchbill.charts.base import Chart
from watchbill.charts.brief import BriefChart, MorningChart
from watchbill.charts.delivery import DeliveryChart
from watchbill.charts.handover import HandoverChart
from watchbill.charts.incident import IncidentChart
from watchbill.charts.move import MoveChart
from watchbill.charts.note import NoteChart
from watchbill.charts.problem import ProblemChart
from watchbill.charts.routine import RoutineChart
from watchbill.charts.run import RunChart
from watchbill.charts.watch import MailChart, MeetingChart, SetupChart, SourceChart

__all__ = ["CHARTS", "Chart"]

_DECLARED: tuple[type[Chart], ...] = (
    RoutineChart,
    RunChart,
    DeliveryChart,
    HandoverChart,
    MoveChart,
    IncidentChart,
    ProblemChart,
    NoteChart,
    SetupChart,
    SourceChart,
    MailChart,
    MeetingChart,
    BriefChart,
    MorningChart,
)
CHARTS = {chart.title: chart for chart in _DECLARED}
