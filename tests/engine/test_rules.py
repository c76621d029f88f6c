import pytest

from watchbill.sorting.sorter import sort_by_rules
from watchbill.values import Mail

ANA, BEN = "ana@example.com", "ben@example.com"
REPLY, IMPORTANT, SKIP = (True, True), (True, False), (False, False)


def outcome(text, subject="Hello", sender=BEN, me=(ANA,), dismissed=(), **more):
    verdict = sort_by_rules(Mail("1", sender, subject, text, **more), me, dismissed)
    assert subject not in verdict.reason and text not in verdict.reason
    return verdict.important, verdict.needs_reply


@pytest.mark.parametrize("me", [(), (ANA,)])
@pytest.mark.parametrize("text", ["Could you send the plan.", "Is Friday fine?"])
def test_a_personal_request_needs_a_reply(text, me):
    assert outcome(text, me=me) == REPLY


@pytest.mark.parametrize(
    "how", [{"automated": True}, {"sender": "no-reply@shop.example"}, {"sender": ANA}, {"cc": (ANA,)}]
)
def test_a_question_from_a_machine_from_oneself_or_to_others_is_skipped(how):
    assert outcome("Ready for summer?", **how) == SKIP


@pytest.mark.parametrize("text", ["Invoice 7 is due soon", "New sign-in on Linux", "The deadline is Friday"])
def test_pressing_mail_is_important_even_from_a_machine(text):
    assert outcome(text, automated=True) == IMPORTANT


def test_an_offers_deadline_is_not_pressing():
    assert outcome("Hurry", "20% off expires today", automated=True) == SKIP


def test_a_dismissed_sender_is_skipped_unless_they_ask():
    assert outcome("The deadline is Friday", dismissed={BEN}) == SKIP
    assert outcome("Can you call me?", dismissed={BEN}) == REPLY


def test_quotes_and_links_ask_nothing():
    assert outcome("Done: https://a.example/?x=1\n> Can you do it?", "Re: Ready?") == SKIP
