"""Who owes whom a reply. The home starts on Monday 1 March 2027 at midnight, and checks every hour."""

from dataclasses import replace

import pytest

from tests.support.watching import MODEL, SOURCES, stored
from watchbill.engine import events
from watchbill.engine.inputs import BringBack, DraftReply, MarkDone, Prune, Snooze
from watchbill.engine.loop import Loop
from watchbill.errors import InputError, NotFound, Refused
from watchbill.simulation.home import SimulatedHome
from watchbill.simulation.mailbox import Mailbox
from watchbill.values import Failure

BO, ASKS = "Bo Lind <bo@example.org>", "Could you send the signed lease?"
FORWARD = {"to": "cy@example.org", "subject": "Fwd: Lease", "body": "FYI"}


def started(model="", limits="", every="1h", wait="3m"):
    watch = f'[limits]\n{limits}\n[routines.watch]\nevery = "{every}"\n'
    home = SimulatedHome(f'me = ["ana@example.com"]\n{SOURCES}{model}{watch}')
    home.advance(wait)
    return home


def check(home):
    home.advance("1m")
    home.do("run", routine="watch")
    home.advance("1m")


def comes(home, id="m1", body=ASKS, checked=True, **keys):
    home.do("mail", **{"id": id, "sender": BO, "subject": "Lease", "body": body, **keys})
    check(home) if checked else home.advance("1s")


def goes(home, id="s1", body=ASKS, checked=True, **keys):
    home.do("send", **{"id": id, "to": "bo@example.org", "subject": "Re: Lease", "body": body, **keys})
    check(home) if checked else home.advance("1s")


def does(home, step, item="m1"):
    home.do(step, item=item)
    check(home)


def on_you(home):
    return [row["item"] for row in home.brief()["needs_you"] if row["kind"] == "reply"]


def listed(home, section="important"):
    return [row["item"] for row in home.brief()[section]]


def conversations(home):
    return [each.state for each in home.view().tables.conversations.values()]


def asked(**keys):
    home = started(**keys)
    comes(home)
    return home


def picked(**keys):
    home = started(MODEL, **keys)
    home.reply(important=["m1"], times=1)
    comes(home)
    return home


def unanswered(**keys):
    home = started(every="12h", **keys)
    goes(home)
    home.advance("3d")
    check(home)
    return home


@pytest.fixture
def answers(monkeypatch):
    heard, deliver = [], Loop._deliver

    def listen(loop, event):
        if isinstance(event, events.AnswerArrived):
            heard.append((event.name, event.mail.id, event.answers))
        return deliver(loop, event)

    monkeypatch.setattr(Loop, "_deliver", listen)
    return heard


# Waiting on you


def test_a_thread_is_one_row_with_its_newest_mail_even_if_each_names_only_the_one_before():
    home = started()
    comes(home, "m1", checked=False)
    comes(home, "m2", "See you.", answers="m1", subject="Re: Lease", checked=False)
    comes(home, "m3", answers="m2")
    comes(home, "m4", "Thanks.", answers="m3", subject="Re: Lease")
    assert (on_you(home), listed(home)) == (["m4"], ["m3", "m1"])
    assert not any(row["listed"] for row in home.brief()["important"])
    assert home.count("delivery", kind="brief") == 1


def test_a_mail_that_ties_two_conversations_together_makes_them_one():
    home = asked()
    comes(home, "m3", answers="m2")
    assert on_you(home) == ["m3", "m1"]
    comes(home, "m2", answers="m1")
    assert (len(on_you(home)), conversations(home)) == (1, ["waiting-on-you"])


def test_a_row_says_what_is_asked_and_by_when_in_words_that_are_never_stored():
    home = started()
    comes(home, body=f"Hi Ana.\n\n{ASKS} The agent is due on Friday. Sunny here.")
    home.do("crash")
    home.advance("1m")
    assert home.brief()["needs_you"][0]["reason"] == f"{ASKS} The agent is due on Friday."
    goes(home, answers="m1", body="Which lease do you mean?")
    assert not any(word in stored(home) for word in ("lease", "Lease", "Friday", "bo@example.org"))


@pytest.mark.parametrize("step", ["flag", "archive", "delete"])
def test_answering_archiving_or_deleting_ends_the_wait_and_a_new_mail_reopens_it(step):
    home = asked()
    does(home, step)
    assert (on_you(home), listed(home), conversations(home)) == ([], [], ["done"])
    comes(home, "m2", answers="m1")
    assert (on_you(home), listed(home)) == (["m2"], ["m2"])


def test_a_reply_in_sent_ends_the_wait_for_all_mail_before_it():
    home = asked()
    comes(home, "m2", answers="m1")
    goes(home, answers="m1", body="Here it is.")
    assert (on_you(home), listed(home)) == ([], [])


def test_a_reply_to_an_older_mail_leaves_a_later_one_waiting():
    home = asked()
    goes(home, answers="m1", body="Here it is.", checked=False)
    comes(home, "m2", answers="m1")
    assert on_you(home) == ["m2"]


def test_a_flag_on_an_older_mail_leaves_a_later_one_waiting():
    home = asked()
    comes(home, "m2", answers="m1")
    does(home, "flag", "m1")
    assert listed(home) == on_you(home) == ["m2"]


def test_a_conversation_waits_while_one_of_its_requests_is_in_the_inbox():
    home = asked()
    comes(home, "m2", answers="m1")
    comes(home, "m3", "Thanks.", answers="m2", subject="Re: Lease")
    does(home, "archive", "m3")
    does(home, "delete", "m2")
    assert on_you(home) == ["m1"]


@pytest.mark.parametrize("by", ["flag", "sent"])
def test_mail_that_was_answered_between_two_checks_is_never_announced(by):
    home = started()
    comes(home, checked=False)
    does(home, "flag") if by == "flag" else goes(home, answers="m1", body="Here it is.")
    assert (on_you(home), home.count("delivery")) == ([], 0)


def test_forwarding_a_mail_does_not_answer_it():
    home = asked()
    goes(home, answers="m1", **FORWARD)
    assert on_you(home) == ["m1"]


def test_mail_that_was_forwarded_before_the_next_check_still_waits():
    home = started()
    comes(home, checked=False)
    goes(home, answers="m1", **FORWARD)
    assert on_you(home) == ["m1"]


def test_forwarding_a_snoozed_mail_leaves_it_snoozed():
    home = asked()
    home.do("snooze", "2h", item="m1")
    goes(home, answers="m1", **FORWARD)
    assert listed(home, "snoozed") == ["m1"]
    home.advance("2h")
    assert on_you(home) == ["m1"]


def test_a_forward_that_asks_for_something_waits_on_them():
    home = started(every="12h")
    goes(home, answers="old", **FORWARD | {"body": ASKS})
    home.advance("4d")
    assert listed(home, "waiting") == ["s1"]


def test_an_auto_reply_of_either_side_changes_nothing():
    home = asked()
    goes(home, answers="m1", auto_reply=True)
    assert on_you(home) == ["m1"]
    does(home, "done")
    comes(home, "m2", answers="m1", auto_reply=True)
    assert on_you(home) == []


def test_what_waits_on_you_ages_out_only_once_it_was_seen():
    home = asked(every="1d")
    home.advance("20d")
    assert on_you(home) == ["m1"]
    home.do("open")
    home.advance("1d")
    assert on_you(home) == []


def test_what_was_seen_still_waits_for_two_weeks():
    home = asked(every="1d")
    home.do("open")
    home.advance("13d")
    assert on_you(home) == ["m1"]


# Waiting on them


def test_a_request_of_yours_waits_on_them_after_three_working_days():
    home = started(every="12h", wait="3d")
    goes(home)  # on Thursday
    home.advance("4d23h")
    check(home)
    assert listed(home, "waiting") == []
    home.advance("1h")
    check(home)
    [row] = home.brief()["waiting"]
    assert (row["item"], row["name"], row["reason"]) == ("s1", "bo@example.org", ASKS)


@pytest.mark.parametrize("keys", [{"body": "Here it is."}, {"to": "ana+notes@example.com"}])
def test_mail_that_asks_nothing_of_others_waits_on_nobody(keys):
    home = started(every="12h")
    goes(home, **keys)
    home.advance("5d")
    assert (listed(home, "waiting"), conversations(home)) == ([], ["done"])
    home.advance("27d")
    assert conversations(home) == []


def test_an_answer_ends_the_wait_and_an_auto_reply_or_your_own_copy_does_not(answers):
    home = unanswered()
    comes(home, "away", "I am away.", answers="s1", auto_reply=True)
    comes(home, "s1", sender="ana@example.com")
    assert (listed(home, "waiting"), answers) == (["s1"], [])
    comes(home, "m1", "Here it is.", answers="s1", subject="Re: Lease")
    comes(home, "m2", "And the keys.", answers=["s1", "m1"], subject="Re: Lease")
    assert (listed(home, "waiting"), answers) == ([], [("answer_arrived", "m1", "s1")])


@pytest.mark.parametrize("days", ["1d", "4d"])
def test_an_answer_that_was_archived_between_checks_counts(days):
    home = started(every="12h")
    goes(home)
    home.advance(days)
    comes(home, "m1", "Here it is.", answers="s1", checked=False)
    home.do("archive", item="m1")
    home.advance("3d")
    assert (listed(home, "waiting"), conversations(home)) == ([], ["done"])


def test_a_first_connection_reads_two_weeks_of_sent_mail_and_announces_no_old_answer(answers):
    home = SimulatedHome(f'me = ["ana@example.com"]\n{SOURCES}')
    home.do("sleep", "16d")
    goes(home, "too-old", checked=False)
    home.advance("8d")
    goes(home, "open", answers="older", checked=False)
    goes(home, "closed", checked=False)
    comes(home, "m1", answers="closed", checked=False)
    home.advance("8d3m")
    assert (listed(home, "waiting"), on_you(home), answers) == (["open"], [], [])


def test_a_follow_up_starts_the_wait_anew():
    home = unanswered()
    goes(home, "s2", "Bump.", answers="s1")
    assert listed(home, "waiting") == []
    home.advance("6d")
    assert listed(home, "waiting") == ["s2"]


def test_a_request_is_read_back_after_a_restart_and_goes_if_it_was_deleted():
    home = unanswered()
    home.do("crash")
    home.advance("1m")
    assert home.brief()["waiting"][0]["subject"] == "Re: Lease"
    home.do("delete", item="s1")
    home.do("crash")
    home.advance("1m")
    assert listed(home, "waiting") == []


def test_a_request_that_was_seen_ages_out():
    home = unanswered()
    home.do("open")
    home.advance("15d")
    assert listed(home, "waiting") == []


def test_a_sent_mail_that_is_read_after_its_answer_waits_on_nobody():
    home = started(every="12h")
    comes(home, "m1", answers="s1")
    goes(home, "s1")
    does(home, "archive")
    assert conversations(home) == ["done"]


def test_your_own_reply_that_a_search_turns_up_is_no_answer():
    home = unanswered()
    comes(home, "echo", sender="ana@example.com", answers="s1", checked=False)
    does(home, "archive", "echo")
    assert listed(home, "waiting") == ["s1"]


def test_a_flag_and_a_reply_in_one_check_end_the_wait():
    home = asked()
    home.do("flag", item="m1")
    goes(home, answers="m1", body="Here it is.")
    assert (on_you(home), conversations(home)) == ([], ["done"])


def test_mails_that_were_stored_without_their_thread_join_it_when_they_are_read_back():
    home = asked()
    comes(home, "m2")
    inbox = home.world.inboxes["inbox"]
    inbox[1] = replace(inbox[1], references=("m1",))
    home.do("crash")
    home.advance("1m")
    assert on_you(home) == ["m2"]


# Snooze, done and undo

KINDS = pytest.mark.parametrize(
    ("begin", "section", "item"),
    [(asked, "needs_you", "m1"), (picked, "important", "m1"), (unanswered, "waiting", "s1")],
)


@KINDS
def test_a_snooze_hides_a_conversation_until_its_time_even_across_a_crash(begin, section, item):
    home = begin()
    home.do("snooze", "2h", item=item)
    home.do("crash")
    home.advance("119m")
    assert (listed(home, section), listed(home, "snoozed")) == ([], [item])
    home.advance("1m")
    assert (listed(home, section), listed(home, "snoozed")) == ([item], [])


@KINDS
@pytest.mark.parametrize("step", ["done", "dismiss", "snooze"])
def test_undo_brings_it_back_even_after_a_restart(begin, section, item, step):
    home = begin()
    home.do(step, "1d" if step == "snooze" else None, item=item)
    home.do("crash")
    home.advance("1h")
    assert listed(home, section) == []
    home.do("undo")
    assert [row["subject"].removeprefix("Re: ") for row in home.brief()[section]] == ["Lease"]
    assert home.view().tables.home.dismissed_senders == {}


def test_a_snoozed_conversation_can_be_snoozed_anew_or_done():
    home = asked()
    home.do("snooze", "1h", item="m1")
    assert home.command(Snooze("<m1>", "Wednesday 9:00"))["until"] == "2027-03-03T09:00:00+00:00"
    home.command(MarkDone("m1"))
    home.advance("2d10h")
    assert (on_you(home), listed(home, "snoozed")) == ([], [])


def test_a_new_mail_ends_a_snooze_and_so_does_a_reply():
    home = asked()
    home.do("snooze", "5d", item="m1")
    comes(home, "m2", "Thanks.", answers="m1", subject="Re: Lease")
    assert on_you(home) == ["m2"]
    home.do("snooze", "5d", item="m1")
    does(home, "flag", "m2")
    assert conversations(home) == ["done"]


def test_a_model_that_comes_back_does_not_drop_what_was_snoozed_meanwhile():
    home = started(MODEL)
    home.reply(fail="fatal", times=1)
    comes(home)
    home.advance("10m")
    home.do("snooze", "5h", item="m1")
    home.reply(important=[])
    home.advance("5h1m")
    assert on_you(home) == ["m1"]


def test_undo_takes_the_latest_first_and_says_when_there_is_nothing():
    home = asked()
    comes(home, "other")
    home.do("done", item="other")
    home.do("done", item="m1")
    assert [home.command(BringBack())["undone"] for _ in "12"] == ["m1", "other"]
    for command in (BringBack(), BringBack("m1"), MarkDone("unknown")):
        with pytest.raises(NotFound):
            home.command(command)


@pytest.mark.parametrize("until", ["", "soon", "0s", "2020-01-01", "99y", "2027-02-30", "monday noonish"])
def test_a_snooze_needs_a_time_in_the_coming_year(until):
    home = asked()
    with pytest.raises(InputError, match=r"until when|coming year"):
        home.command(Snooze("m1", until))
    assert on_you(home) == ["m1"]


def test_why_says_what_became_of_a_conversation():
    home = asked()
    home.do("snooze", "5m", item="m1")
    home.advance("6m")
    does(home, "flag")
    told = " ".join(home.why("watch")["lines"])
    assert "m1 is hidden, because you snoozed it" in told
    assert "m1 waits on you, because its snooze ended" in told
    assert "m1 is done, because your mail app had flagged the mail as answered" in told


# Bounds


def test_past_the_limit_what_is_done_goes_first_and_anything_else_is_a_problem():
    home = asked(limits="max_conversations = 2")
    goes(home, body="Hello.")
    comes(home, "m2")
    assert (on_you(home), home.status()["problems"]) == (["m2", "m1"], [])
    comes(home, "m3")
    assert on_you(home) == ["m3", "m2"]
    assert [problem["details"] for problem in home.status()["problems"]] == [["m1"]]


def test_replies_are_not_sought_at_every_check_while_the_thread_is_listed_for_another_reason(monkeypatch):
    home = picked(limits='keep_in_brief = "9d"', every="12h")
    goes(home, answers="m1", **FORWARD | {"body": ASKS})
    home.advance("3d12h")
    searches = []
    monkeypatch.setattr(Mailbox, "replies_to", lambda *asked: searches.append(asked) or [])
    home.do("reconfigure", config={"routines": {"watch": {"every": "5m"}}})
    home.advance("30m")
    assert conversations(home) == ["important"] and len(searches) <= 1


def test_prune_drops_the_conversations_of_an_account_that_is_gone():
    home = unanswered()
    assert "conversations" not in home.command(Prune())["dropped"]
    home.do("reconfigure", config={"mail": {"inbox": False}})
    home.command(Prune())
    assert conversations(home) == []


# Drafts


def awaiting_a_draft():
    home = started(MODEL)
    home.reply(important=["m1"], needs_reply=True, times=1)
    comes(home)
    return home


def draft(home):
    [row] = home.brief()["needs_you"]
    return row["draft"], row["can_draft"]


def test_the_row_shows_drafting_and_then_saved_and_a_later_mail_gets_its_own():
    home = awaiting_a_draft()
    home.reply(tool="save_draft", args={"id": "m1", "body": "Here."}, times=1)
    home.do("draft", item="m1")
    assert draft(home) == ("drafting", False)
    home.advance("1m")
    assert draft(home) == ("saved", False)
    comes(home, "m2", answers="m1")
    assert draft(home) == ("", True)
    home.reply(tool="save_draft", args={"id": "m2", "body": "Here."}, times=1)
    home.do("draft", item="m1")
    home.advance("1m")
    assert [mail.id for mail, _ in home.world.drafts] == ["m1", "m2"]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ({"text": "Dear Bo, here it is."}, "No draft was written. The model answered without saving one."),
        ({"fail": "fatal"}, "No draft was written."),
        ({"tool": "save_draft", "args": {"id": "m1", "body": "Here."}}, "may not have been saved. The simul"),
    ],
)
def test_the_row_says_that_a_draft_failed_and_why(reply, why):
    home = awaiting_a_draft()
    home.reply(**reply, times=1)
    home.do("outage", "2m", source="inbox")
    home.do("draft", item="m1")
    home.advance("1m")
    assert draft(home) == ("failed", True)
    assert why in home.brief()["needs_you"][0]["draft_failure"]


def test_a_draft_that_surely_was_not_saved_is_not_in_doubt(monkeypatch):
    home = awaiting_a_draft()
    home.reply(tool="save_draft", args={"id": "m1", "body": "Here."}, times=1)
    refusal = Failure("No draft can be saved in Drafts.", remedy="Set drafts.", no_effect=True)
    monkeypatch.setattr(home.world, "_down", lambda kind, *_: refusal if kind == "source" else None)
    home.do("draft", item="m1")
    home.advance("1m")
    [problem] = home.status()["problems"]
    assert (problem["what"], problem["cause"]) == ("No draft was written.", refusal.cause)
    assert problem["fix"].startswith("Set drafts.")


@pytest.mark.parametrize("crash", [False, True])
def test_dismissing_meanwhile_does_not_lose_the_draft(crash):
    home = awaiting_a_draft()
    home.reply(tool="save_draft", args={"id": "m1", "body": "Here."}, times=1 + crash, takes="30s")
    home.do("draft", item="m1")
    home.do("dismiss", item="m1")
    if crash:
        home.do("crash")
    home.advance("5m")
    assert (len(home.world.drafts), home.status()["problems"]) == (1, [])


def test_a_model_that_fails_after_saving_the_draft_is_no_missing_draft():
    home = awaiting_a_draft()
    home.reply(tool="save_draft", args={"id": "m1", "body": "Here."}, times=1)
    home.reply(fail="fatal", times=1)
    home.do("draft", item="m1")
    home.advance("1m")
    assert (draft(home), home.count("delivery", kind="failure")) == (("saved", False), 0)


def test_a_run_drafts_only_for_the_newest_mail_of_a_thread():
    home = started(MODEL)
    for id in ("m1", "m2"):
        home.reply(tool="save_draft", args={"id": id, "body": "Here."}, times=1)
    comes(home, checked=False)
    comes(home, "m2", answers="m1")
    assert [mail.id for mail, _ in home.world.drafts] == ["m2"]


def test_a_follow_up_is_drafted_for_your_own_mail():
    home = unanswered(model=MODEL)
    home.reply(tool="save_draft", args={"id": "s1", "body": "Any news?"}, times=1)
    home.do("draft", item="s1")
    home.advance("1m")
    assert "follow-up" in home.world.prompt[1].text
    assert ([mail.id for mail, _ in home.world.drafts], home.brief()["waiting"][0]["draft"]) == (
        ["s1"],
        "saved",
    )


def test_with_no_model_no_draft_is_offered():
    home = asked()
    assert draft(home) == ("", False)
    with pytest.raises(Refused, match="No model is set up"):
        home.command(DraftReply("m1"))


def test_a_mail_that_awaits_no_reply_leaves_after_three_days_even_if_it_was_not_seen():
    home = started(every="1d")
    comes(home, body="Invoice 7 is overdue.", sender="no-reply@shop.example")
    home.advance("2d")
    assert conversations(home) == ["important"]
    home.advance("2d")
    assert listed(home) == []


# What is no news


@pytest.mark.parametrize(
    ("body", "shown"),
    [("Thanks, got it!", []), ("Hi Ana,\n\nGreat, thank you.\n\nBest,\nBo", []), ("Thanks. I quit.", ["m2"])],
)
def test_a_bare_thank_you_for_your_reply_is_not_listed(body, shown):
    home = asked()
    goes(home, answers="m1", body="Here it is.")
    comes(home, "m2", body, answers=["m1", "s1"], subject="Re: Lease")
    assert listed(home) == shown


def test_a_visit_while_the_watch_is_paused_has_seen_nothing():
    home = asked(every="1d")
    home.do("pause", routine="watch")
    home.do("open")
    home.advance("20d")
    home.do("resume", routine="watch")
    check(home)
    assert on_you(home) == ["m1"]


@pytest.mark.parametrize("step", ["done", "dismiss", "snooze"])
def test_an_undo_does_not_notify(step):
    home = asked()
    home.do(step, "1d" if step == "snooze" else None, item="m1")
    home.advance("1m")
    home.do("undo")
    check(home)
    assert (on_you(home), home.count("delivery", kind="brief")) == (["m1"], 1)


# Merging


def test_a_snooze_outlasts_a_merge():
    home = asked()
    home.do("snooze", "2h", item="m1")
    comes(home, "m2")
    comes(home, "copy", sender="ana@example.com", answers=["m1", "m2"])
    assert (on_you(home), conversations(home)) == ([], ["snoozed"])
    home.advance("2h")
    assert conversations(home) == ["waiting-on-you"]


def test_a_request_of_yours_outlasts_a_merge():
    home = started(every="12h")
    goes(home, "s1")
    goes(home, "s2", "Here are the keys.")
    comes(home, "copy", sender="ana@example.com", answers=["s1", "s2"])
    home.advance("4d")
    assert conversations(home) == ["waiting-on-them"]


# A Sent folder in trouble


@pytest.mark.parametrize("crash", [False, True])
def test_an_unreadable_sent_folder_is_a_problem_and_the_inbox_goes_on(monkeypatch, crash):
    home, recall = unanswered(), Mailbox.recall

    def refuse(*_):
        raise Failure("Sent cannot be read.", remedy="Mend it.")

    with monkeypatch.context() as patch:
        patch.setattr(Mailbox, "read_sent", refuse)
        patch.setattr(Mailbox, "recall", lambda box, ids: refuse() if "s1" in ids else recall(box, ids))
        if crash:
            home.do("crash")
        goes(home, "s2", checked=False)
        comes(home)
        assert (on_you(home), listed(home, "waiting")) == (["m1"], ["s1"])
        assert [each["cause"] for each in home.status()["problems"]] == ["Sent cannot be read."]
    check(home)
    assert (home.status()["problems"], len(conversations(home))) == ([], 3)


def test_a_request_is_not_listed_early_because_replies_were_sought_after_a_downtime():
    home = started()
    goes(home, checked=False)
    home.do("crash", "60h")
    home.advance("61h")
    assert (conversations(home), listed(home, "waiting")) == (["expecting"], [])


def test_a_finished_conversation_is_forgotten_after_three_days_if_they_wrote_last():
    home = asked(every="1d")
    does(home, "archive")
    assert conversations(home) == ["done"]
    home.advance("5d")
    assert conversations(home) == []


def test_pruning_keeps_a_conversation_whose_mail_another_account_still_has():
    home = started(model='[mail.second]\nmaildir = "second"\n')
    comes(home, source="second")
    comes(home, "m2", answers="m1", source="inbox")
    home.do("reconfigure", config={"mail": {"inbox": False}})
    home.command(Prune())
    check(home)
    assert on_you(home) == ["m1"]
