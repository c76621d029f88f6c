from statemachine import State

from watchbill.charts.base import Chart


class RunChart(Chart):
    """Takes one execution from start to outcome: its tool loop, grant, budget, approvals and retries."""

    title = "run"

    queued = State(initial=True)

    class working(State.Compound, enter="occupy_bot", exit="release_bot"):
        preparing = State(initial=True)
        deciding = State()
        thinking = State()
        vetting = State()
        using_tool = State()
        executing = State()
        answered = State()

    parked = State()
    waiting = State()
    delegating = State()

    class workflow(State.Compound):
        following = State(initial=True)
        stranded = State()

    quiet = State(final=True)
    notified = State(final=True)
    acted = State(final=True)
    blocked = State(final=True)
    failed = State(final=True)
    stopped = State(final=True)

    queued.to(workflow.following, event="go", cond="follows_workflow", on="begin_instance")
    queued.to(failed, event="go", cond="daily_cap_reached", on="fail_on_daily_cap")
    queued.to(failed, event="go", cond="model_or_bot_removed", on="fail_on_removal")
    queued.to(failed, event="go", cond="stranger_meets_agent", on="fail_on_agent")
    queued.to(None, event="go", cond="busy", on="wait_for_bot")
    queued.to(None, event="go", cond=["runs_code", "no_room"], on="wait_for_room")
    queued.to(working.executing, event="go", cond="runs_code", on="execute")
    queued.to(working.preparing, event="go", on="list_tools")

    working.preparing.to(working.deciding, event="tools_listed", on="offer_tools")
    working.preparing.to(working.deciding, event="errored", cond="coordinates", on="do_without_tools")
    working.thinking.to(working.deciding, event="replied", on="note_reply")
    working.using_tool.to(working.deciding, event="returned", on="note_tool_result")
    working.executing.to(working.answered, event="returned", on="note_output")

    working.deciding.to(failed, cond="over_budget", on="fail_on_budget")
    working.deciding.to(failed, cond="model_or_bot_removed", unless="has_answer", on="fail_on_removal")
    working.deciding.to(working.vetting, cond="call_waits")
    working.deciding.to(failed, cond=["has_answer", "answer_unreadable"], on="fail_on_answer")
    working.deciding.to(working.answered, cond="has_answer", on="accept_answer")
    working.deciding.to(failed, cond="out_of_steps", on="fail_on_steps")
    working.deciding.to(working.thinking, on="call_model")

    working.vetting.to(working.deciding, cond="call_outside_access", on="refuse_call")
    working.vetting.to(working.deciding, cond="call_unknown", on="refuse_call")
    working.vetting.to(working.deciding, cond="call_above_grant", on="refuse_call")
    working.vetting.to(
        working.deciding, cond="call_follows_outside_text", unless="may_park", on="refuse_call"
    )
    working.vetting.to(blocked, cond="call_needs_person", unless="may_park", on="deny_all_calls")
    working.vetting.to(working.deciding, cond="call_breaks_rule", on="refuse_call")
    working.vetting.to(parked, cond="call_needs_person", on="ask_person")
    working.vetting.to(delegating, cond="call_hands_on", on="hand_on")
    working.vetting.to(working.using_tool, on="call_tool")
    delegating.to(queued, event="handed_back", on="note_handed_back")

    working.answered.to(acted, cond=["wrote", "silent"])
    working.answered.to(acted, cond=["wrote", "announced"])
    working.answered.to(acted, cond="wrote", on="deliver")
    working.answered.to(quiet, cond="silent")
    working.answered.to(quiet, cond="announced")
    working.answered.to(notified, on="deliver")

    parked.to(queued, event="approve", cond="runs_code", on="note_repeat")
    parked.to(failed, event="deny timer", cond="runs_code", on="give_up_repeat")
    parked.to(queued, event="approve", unless="call_is_question", on="note_approval")
    parked.to(queued, event="answer", cond="call_is_question", on="note_answer")
    parked.to(queued, event="deny", on="note_denial")
    parked.to(queued, event="timer", on="note_expiry")

    # The result of an interrupted writing call is unknown, so it is never repeated unasked.
    working.using_tool.to(failed, event="errored", cond="call_writes", on="fail_on_unknown_result")
    working.using_tool.to(
        failed,
        event="restarted",
        cond=["call_writes", "picked_up_before"],
        on=["fail_on_second_crash", "fail_on_unknown_result"],
    )
    working.using_tool.to(parked, event="restarted", cond=["call_writes", "may_park"], on="ask_to_repeat")
    working.using_tool.to(queued, event="restarted", cond="call_writes", on="note_unknown_result")

    # So is that of a command or a call that stalls or is cut off.
    working.executing.to(waiting, event="cut_off restarted", cond="attempt_left", on="wait_for_attempt")
    working.executing.to(parked, event="restarted", cond="is_step", on="ask_to_run_again")
    working.executing.to(failed, event="cut_off restarted", on="fail_on_cut_off")
    working.executing.to(None, event="timer", cond="stalled", unless="over_time_limit", on="abandon_work")

    # And that of an agent, which has tools of its own.
    working.thinking.to(
        waiting, event="restarted", cond=["runs_agent", "attempt_left"], on="wait_for_attempt"
    )
    working.thinking.to(failed, event="restarted", cond="runs_agent", on="fail_on_cut_off")
    working.thinking.to(
        failed, event="errored", cond=["runs_agent", "broke_off"], unless="attempt_left", on="fail_on_cut_off"
    )

    working.to(
        waiting, event="errored", cond=["attempt_left", "worth_another_attempt"], on="wait_for_attempt"
    )
    working.to(waiting, event="errored", cond=["passing", "retry_left"], on="wait_to_retry")
    working.to(waiting, event="errored", cond="limit_resets_soon", on="wait_for_reset")
    working.to(failed, event="errored")
    waiting.to(queued, event="timer", on="go_on")

    working.to(failed, event="timer", cond="over_time_limit", on="fail_on_time_limit")
    working.to(None, event="timer", cond="stalled", on="abandon_step")
    working.to(None, event="activity", on="note_activity")
    working.to(None, event="slept was_down", on="discount_sleep")
    working.to(None, event="stopping", on="excuse_interruption")
    working.to(failed, event="restarted", cond="picked_up_before", on="fail_on_second_crash")
    working.to(queued, event="restarted", on="pick_up")

    # The user's own chart takes the steps. Each prompt, command or call is a run of its own.
    workflow.following.to(None, event="notify", unless="silent", on="deliver")
    workflow.following.to(acted, event="completed", cond="wrote")
    workflow.following.to(notified, event="completed", cond="told_person")
    workflow.following.to(quiet, event="completed")
    workflow.following.to(failed, event="errored")
    workflow.to(None, event="handed_back", on="add_spending")
    workflow.to(failed, cond="over_own_budget", on="fail_on_budget")
    workflow.to(stopped, event="reconfigured", cond="routine_deleted")
    workflow.following.to(
        workflow.stranded,
        event="reconfigured",
        cond="state_edited_away",
        unless="routine_deleted",
        on="report_stranding",
    )
    workflow.stranded.to(
        workflow.following, event="reconfigured", unless="state_edited_away", on="clear_stranding"
    )

    stopped.from_(queued, working, parked, waiting, delegating, workflow, event="stop")

    meanings = {
        "follows_workflow": "its work is a workflow",
        "told_person": "a step had sent a message",
        "over_own_budget": "its steps had spent more than its budget",
        "routine_deleted": "its routine had been pruned",
        "state_edited_away": "its workflow no longer had the state or the step that it stood in",
        "busy": "its bot was busy",
        "no_room": "as many commands and calls were at work as may be",
        "stranger_meets_agent": "outside text would have reached an agent, whose tools cannot be confined",
        "runs_agent": "its model is an agent with tools of its own",
        "broke_off": "it stalled, or ended without an answer",
        "is_step": "it is a step of a workflow",
        "attempt_left": "its declared retry had an attempt left",
        "worth_another_attempt": "the failure was not one that only the person or a long wait can mend",
        "call_follows_outside_text": "the run had read outside text, and the call was not a harmless one",
        "runs_code": "its work is a command or a call",
        "model_or_bot_removed": "its model or its bot was no longer in the config",
        "daily_cap_reached": "the home had spent its daily cap",
        "over_budget": "it had spent more than its budget or the daily cap",
        "out_of_steps": "it had used all its model calls",
        "call_waits": "the model asked for a tool",
        "call_outside_access": "read-and-draft does not allow that tool",
        "call_unknown": "the run has no such tool",
        "call_above_grant": "the tool writes, and the grant does not allow that",
        "call_breaks_rule": "the call broke the tool's own rules",
        "call_needs_person": "the call needed the person's approval or answer",
        "call_hands_on": "the call assigns work to another bot",
        "coordinates": "it is a chief's report turn, or its review of work that it handed on",
        "announced": "the person had heard of all its reports, and it had nothing new for them to fix",
        "may_park": "the grant allows asking the person",
        "call_writes": "a writing call was under way",
        "call_is_question": "the run had asked a question",
        "has_answer": "the model had answered",
        "answer_unreadable": "the answer was not the JSON that was asked for",
        "silent": "there was nothing to report",
        "wrote": "a writing call had run",
        "passing": "the failure was a passing one",
        "retry_left": "its automatic retry was unused",
        "limit_resets_soon": "the usage limit would reset soon enough",
        "over_time_limit": "it had worked for as long as it may",
        "stalled": "it had shown no activity for too long",
        "picked_up_before": "a crash had cut it off before",
    }
