"""What the built-in sorter learns. Each lesson is a document, so a commit writes only the new ones."""

from watchbill.charts.lesson import LessonChart
from watchbill.engine import events
from watchbill.engine.common import found
from watchbill.engine.events import Event
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs
from watchbill.engine.state import Lesson
from watchbill.engine.view import View, digest
from watchbill.sorting import habits
from watchbill.values import Mail


def _salt(view: View) -> str:
    return digest("lessons", view.tables.home.identity)[:8]


def _lesson(view: View, id: str, example: habits.Example) -> list[Lesson]:
    return found(view.tables.lessons, id) or [Lesson(id=id, at=view.now, example=example)]


def of_sent(view: View, sent: events.MailSent) -> list[Lesson]:
    return _lesson(view, digest("sent", sent.mail.id), habits.from_sent(sent.mail, _salt(view)))


def of_dismissed(view: View, dismissed: events.MailDismissed) -> list[Lesson]:
    mail = dismissed.mail
    return _lesson(view, digest("dismissed", mail.id), habits.from_dismissed(mail, _salt(view)))


def of_undone(view: View, undone: events.DismissalUndone) -> list[Lesson]:
    return found(view.tables.lessons, digest("dismissed", undone.item))


def oldest_past_limit(view: View, grew: events.LessonsGrew) -> list[Lesson]:
    surplus = view.tables.size("lessons", grew.kind) - view.limits.lessons
    kept = view.tables.group("lessons", grew.kind) if surplus > 0 else []
    return sorted(kept, key=lambda lesson: (lesson.at, lesson.id))[:surplus]


def teaches(view: View, lesson: Lesson, event: Event) -> bool:
    mail: Mail | None = event.mail if isinstance(event, events.MailSent) else None
    return mail is None or not (mail.auto_reply or mail.automated)


def note_lesson(view: View, lesson: Lesson, _: Event) -> Outputs:
    yield events.LessonsGrew(lesson.example.kind)


machine = BuiltIn(LessonChart, Lesson, globals())
