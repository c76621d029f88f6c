from watchbill.sorting.habits import ENOUGH, Habits, from_dismissed, from_sent
from watchbill.values import Mail

LEASE, CANTEEN = "租约已经寄到办公室了", "食堂今天的菜单是面条"


def habits_after(mails):
    reply = Mail("1", "ana@example.com", "", f"好\n\n> {LEASE}", references=("0",))
    return Habits(
        [from_sent(reply, "salt"), from_dismissed(Mail("2", "a@b.example", "", CANTEEN), "salt")] * mails
    )


def leaning(habits, text):
    return habits.toward_words(Mail("3", "new@example.org", "", text))


def test_words_lean_toward_what_was_answered_and_against_what_was_dismissed():
    habits = habits_after(ENOUGH)
    assert leaning(habits, "新的租约已经到了") > 0 > leaning(habits, "明天食堂的菜单")


def test_a_few_mails_teach_no_words():
    assert leaning(habits_after(ENOUGH - 1), LEASE) == 0
