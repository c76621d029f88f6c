from tests.support.inbox import important
from tests.support.moves import Pair
from tests.support.watching import mail, stored, watching
from watchbill.values import Mail

JUHA, ANA = "juha@example.fi", "ana@example.com"
NEWS = {"sender": JUHA, "subject": "Sopimus", "body": "Sopimus saapui tänään toimistolle."}


def reply_to(home, address, id="s1", quoted="Vuokrasopimus odottaa allekirjoitusta.", **more):
    text = f"Selvä.\n\n> {quoted}"
    sent = Mail(id, ANA, "Re: Asia", text, received=home.now, to=(address,), references=("old",), **more)
    home.world.mailbox("inbox").sent.append(sent)


def lessons(home):
    return home.view().tables.lessons


def test_mail_from_someone_you_answer_is_listed_in_any_language():
    home = watching(model="")
    mail(home, "before", **NEWS)
    home.advance("5m")
    reply_to(home, JUHA)
    reply_to(home, JUHA, "s2")
    home.advance("5m")
    home.do("crash")
    mail(home, "after", **NEWS)
    home.advance("5m")
    assert important(home) == ["after"]
    assert home.brief()["important"][0]["reason"] == "It is from someone you write to."
    assert not any(word in stored(home).lower() for word in ("juha", "sopimus"))


def test_an_automatic_reply_of_your_own_teaches_nothing():
    home = watching(model="")
    reply_to(home, JUHA, auto_reply=True)
    home.advance("5m")
    assert not lessons(home)


def test_only_the_newest_lessons_are_kept():
    home, kept = watching(after="[limits]\nlessons = 2", model=""), []
    for number in range(3):
        reply_to(home, JUHA, f"s{number}")
        home.advance("5m")
        kept.append(set(lessons(home)))
    assert len(kept[2]) == 2 and kept[0].isdisjoint(kept[2])


def test_undoing_a_dismissal_takes_its_lesson_back():
    home = watching(model="")
    mail(home)
    home.advance("5m")
    home.do("dismiss", item="m1")
    assert [each.example.kind for each in lessons(home).values()] == ["dismissed"]
    home.do("undo", item="m1")
    assert not lessons(home)


def test_lessons_travel_in_a_move():
    pair = Pair()
    reply_to(pair.source, JUHA)
    pair.advance("5m")
    pair.move()
    assert lessons(pair.destination) == lessons(pair.source) != {}
