import pytest

from watchbill.sorting.quoting import forwarded_words, is_forward, is_reply, own_words

OUTLOOK = "From: Ana <ana@example.com>\nSent: 05 July 2027 09:00\nTo: Bo\nSubject: Lease\n"
ATTRIBUTIONS = [
    "On Mon, 5 Jul 2027, Ana wrote:",
    "On Mon, Jul 5, 2027 at 9:00 AM Ana <\nana@example.com> wrote:\n",
    "On Mon, Jul 5, 2027 at 9:00 AM Ana <ana@example.com>\nwrote:\n",
    "> On 5 Jul 2027, at 09:00, Ana <ana@example.com> wrote:\n>",
    "Ana <ana@example.com> writes:",
    "Am 05.07.27 um 09:00 schrieb Ana:",
    "Le lun. 5 juil. 2027 à 09:00, Ana <ana@example.com> a\nécrit\xa0:",
    "Op ma 5 jul 2027 om 09:00 schreef Ana <ana@example.com>:",
    "пн, 5 июл. 2027 г. в 09:00, Ana <ana@example.com>:",
    "2027年7月5日(月) 9:00 Ana <ana@example.com>:",
    "Ana <ana@example.com> 于2027年7月5日周一 09:00写道：",
]


@pytest.mark.parametrize("attribution", ATTRIBUTIONS)
def test_words_above_between_and_below_quotations_are_the_senders(attribution):
    text = f"Above\n\n{attribution}\n> Will you?\nBetween\n>> And?\n>5 of them?\n\nBelow"
    assert own_words(text).split() == ["Above", "Between", "Below"]


@pytest.mark.parametrize(
    "start",
    [
        OUTLOOK,
        f"________________________________\n{OUTLOOK}",
        "-----Original Message-----",
        "-------- Ursprüngliche Nachricht --------",
        "*From:* Ana\n*Sent:* Monday\n*To:* Bo; Cy;\nDee\n*Subject:* Lease",
        "Von: Ana\n\nGesendet: Montag\n\nAn: Bo\n\nBetreff: Miete",
        "De\xa0: Ana\nEnvoyé\xa0: lundi\nÀ\xa0: Bo\nObjet\xa0: Bail",
        "发件人：Ana\n发送时间：2027年7月5日\n收件人：Bo\n主题：租约",
        "Gesendet: Montag\nVon: Ana\nAn: Bo\nBetreff: Miete",
        "To: Bo\ncc:\nSubject: Lease",
        "On Monday, July 5, 2027, 9:00 AM, Ana <ana@example.com> wrote:",
        "--",
        "-- \nBo\nWhy not visit us?",
        "_______________\nTeam mailing list",
        "This email and any attachments are\nconfidential.",
        *(f"{line}\n\n{OUTLOOK}" for line in ("Sent from my iPhone", "Von meinem iPad gesendet")),
        f"Get Outlook for iOS<https://aka.ms/o0ukef>\n{OUTLOOK}",
    ],
)
def test_an_unmarked_quotation_or_a_signature_ends_the_own_words(start):
    text = f"Done.\n\n{start}\n\nCould you send it?"
    assert (own_words(text), forwarded_words(text, "RE: Lease")) == ("Done.", "")


@pytest.mark.parametrize(
    "text",
    [
        "From: Berlin\nTo: Paris\nDate: 5 July\n\nCan you book it?",
        "In 2025 the landlord wrote:\nno pets.\n\nCan you ask again?",
        "Sent from my phone, so briefly: can you come?",
        ">50 people are coming. Can you?",
        "This message is confidential. Can you call?",
        "Thanks,\nand can you call?",
    ],
)
def test_what_only_looks_like_a_quotation_or_a_signature_is_kept(text):
    assert own_words(text) == text


def test_words_below_a_signature_count_after_a_quotation_or_as_a_postscript():
    assert own_words("Hi\n--\nBo\n\nAna wrote:\n> Well?\nYes\n--\nBo\nPS: Call?").split() == [
        "Hi", "Yes", "PS:", "Call?"
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("subject", "enclosed"),
    [
        ("Look", f"---------- Forwarded message ---------\n{OUTLOOK}\nPay it?"),
        ("Look", "Begin forwarded message:\n\n> From: Ana\n>\n> Pay it?"),
        ("Look", "> Anfang der weitergeleiteten Nachricht:\n>\n> Pay it?"),
        ("WG: Lease", f"{OUTLOOK}\nPay it?"),
        ("Fwd: Lease", "> Pay it?"),
    ],
)
def test_a_forwards_text_is_kept_apart_from_the_note(subject, enclosed):
    text = f"FYI\n\n{enclosed}"
    assert own_words(text) == "FYI" and forwarded_words(text, subject).endswith("Pay it?")


def test_a_forward_inside_a_quotation_does_not_hide_the_answer_below():
    assert own_words("Ana wrote:\n> Begin forwarded message:\n> Pay\n\nWhich one?") == "Which one?"


@pytest.mark.parametrize(
    "prefix",
    ["Re:", "AW:", "SV:", "RE[2]:", "Re^2:", "RE :", "[team] Re:", "EXT: Odp:", "回复：", "Re: Fwd:"],
)
def test_a_reply_is_known_by_its_prefix_in_any_language(prefix):
    assert is_reply(f"{prefix} Lunch?") and not is_forward(f"{prefix} Lunch?")


@pytest.mark.parametrize("subject", ["Lunch?", "Reminder: Re: lunch", "Regarding: lunch", "Fwd: Re: Lunch"])
def test_other_subjects_are_no_replies(subject):
    assert not is_reply(subject)
