from statemachine import State

from watchbill.charts.base import Chart


class RoutineChart(Chart):
    """Decides what becomes of each slot of a task, a heartbeat or a watch.

    `slot` says that the schedule is due. Catch-up picks the slots to keep, and each of those is a `fire`.
    """

    title = "routine"

    class active(State.Compound):
        idle = State(initial=True)
        checking = State()
        waiting_busy = State()
        running = State()
        backed_off = State()

    paused = State()
    handed_over = State()

    active.to(None, event="slot", cond="has_checks", on="merge_slots")
    active.to(None, event="slot", cond="catch_up_all", unless="too_late", on="take_recent_slots")
    active.to(None, event="slot", cond="on_time", on="take_newest_slot")
    active.to(None, event="slot", cond="catch_up_last", unless="too_late", on="take_newest_slot")
    active.to(None, event="slot", on="miss_slots")

    active.idle.to(None, event="fire", cond="outside_hours", on="skip_inactive")
    active.idle.to(active.checking, event="fire", cond="has_checks", on="read_sources")
    active.idle.to(None, event="fire", cond=["overlap_parallel", "instances_full"], on="skip_instances")
    active.idle.to(None, event="fire", cond="overlap_parallel", on="start_instances")
    active.idle.to(active.waiting_busy, event="fire", cond="busy", on="defer")
    active.idle.to(active.checking, event="fire", cond="has_checklist", on="read_checklist")
    active.idle.to(active.running, event="fire", on="start_run")
    active.idle.to(active.running, event="retried", on="adopt_run")
    active.idle.to(None, event="dequeue", cond="queued_too_late", on="miss_queued_slot")
    active.idle.to(None, event="dequeue", on="take_queued_slot")

    active.to(None, event="fire", cond="has_checks", on="read_sources")
    active.to(None, event="fire", cond=["overlap", "overlap_queues"], unless="slot_queued", on="queue_slot")
    active.to(None, event="fire", cond="overlap", on="skip_overlap")

    active.checking.to(active.idle, event="checked", cond="nothing_new")
    active.checking.to(active.idle, event="checked", cond="throttle")
    active.checking.to(active.idle, event="checked", cond=["busy", "waited_enough"], on="skip_busy")
    active.checking.to(active.waiting_busy, event="checked", cond="busy", on="defer")
    active.checking.to(active.idle, event="checked", cond="checklist_unreadable", on="note_trouble")
    active.checking.to(active.idle, event="checked", cond="checklist_empty", on="skip_empty")
    active.checking.to(active.running, event="checked", on="start_run")
    active.checking.to(None, event="restarted", cond="has_checklist", on="read_checklist")
    active.checking.to(active.idle, event="restarted", on="restart_grid")

    active.waiting_busy.to(
        active.idle, event="retry", cond=["has_checklist", "hours_ended"], on="skip_inactive"
    )
    active.waiting_busy.to(active.idle, event="retry", cond=["busy", "waited_enough"], on="skip_busy")
    active.waiting_busy.to(None, event="retry", cond="busy", on="defer")
    active.waiting_busy.to(active.checking, event="retry", cond="has_checks", on="look_again")
    active.waiting_busy.to(active.idle, event="retry", cond="waited_too_late", on="skip_busy")
    active.waiting_busy.to(active.checking, event="retry", cond="has_checklist", on="read_checklist")
    active.waiting_busy.to(active.running, event="retry", on="start_run")

    active.running.to(
        active.checking,
        event="run_ended",
        cond="batch_too_long",
        unless="handover_waits",
        on=["halve_batch", "look_again"],
    )
    active.running.to(active.backed_off, event="run_ended", cond="backoff", on=["note_result", "back_off"])
    active.running.to(active.idle, event="run_ended", cond="handover_waits", on="note_result")
    active.running.to(active.checking, event="run_ended", cond="items_wait", on=["note_result", "look_again"])
    active.running.to(active.idle, event="run_ended", on="note_result")
    active.backed_off.to(active.checking, event="retry", on="read_sources")

    active.to(None, event="instance_ended", on="note_outcome")
    active.to(None, event="failed", cond="new_cause", on="tell_failure")
    active.to(None, event="triggered", cond="looping", on="report_loop")
    active.to(None, event="triggered", on="note_event")
    active.to(None, event="clock_back", cond="clock_was_wrong", on=["forget_future", "plan_next_slot"])
    active.to(None, event="clock_back", cond="held_by_clock", on="report_clock")
    active.to(None, event="clock_back", cond="planned_too_far", on="plan_next_slot")
    active.to(None, event="rescheduled", on="plan_next_slot")
    active.to(None, event="restarted", cond="has_checks", on="restart_grid")
    active.to(None, event="claim", cond="one_on_at_a_time", on="pause_other_briefings")

    active.to(paused, event="pause", on="note_pause")
    active.to(paused, event="timer", cond="expired", on="note_expiry")
    paused.to(active.running, event="resume", cond="run_unfinished", unless="expired", on="switch_on")
    paused.to(active.idle, event="resume", unless="expired", on="switch_on")
    paused.to(None, event="fire", cond="overlap_parallel", unless="instances_full", on="start_instances")
    paused.to(
        None, event="fire", cond="is_task", unless=["run_unfinished", "overlap_parallel"], on="start_run"
    )
    paused.to(None, event="run_ended", on="note_result")
    paused.to(None, event="instance_ended", on="note_outcome")
    paused.to(None, event="failed", cond="new_cause", on="tell_failure")

    active.to(handed_over, event="hand_over", unless="run_unfinished", on="let_go")
    paused.to(handed_over, event="hand_over", unless="run_unfinished", on="let_go")
    handed_over.to(None, event="instance_ended", on="note_outcome")
    handed_over.to(None, event="failed", cond="new_cause", on="tell_failure")
    handed_over.to(None, event="triggered", unless="was_paused", on="note_event")
    handed_over.to(paused, event="landed", cond="was_paused", on="take_owner")
    handed_over.to(active.backed_off, event="landed", cond="backoff_left", on=["take_owner", "switch_on"])
    handed_over.to(active.idle, event="landed", on=["take_owner", "switch_on"])

    meanings = {
        "has_checks": "it is a watch",
        "has_checklist": "it is a heartbeat",
        "is_task": "it is a task",
        "on_time": "the slot was on time",
        "catch_up_last": "it runs the newest missed slot",
        "catch_up_all": "it runs every missed slot",
        "too_late": "even the newest slot was later than max_late",
        "queued_too_late": "the queued slot was later than max_late",
        "waited_too_late": "the waiting slot was later than max_late",
        "outside_hours": "it was outside its active hours",
        "hours_ended": "its active hours ended while it waited",
        "overlap": "an earlier slot was still unfinished",
        "overlap_queues": "it queues an overlapping slot, or an event waited",
        "overlap_parallel": "each slot starts an instance of its workflow, beside any others",
        "instances_full": "it had as many live instances as it may",
        "slot_queued": "a slot was already queued",
        "busy": "its bot or gate was busy",
        "waited_enough": "it had waited as long as it may",
        "nothing_new": "no mail or meeting waited for a model",
        "items_wait": "more mail or meetings waited for a model",
        "throttle": "it had used all its model runs of the last 24 hours",
        "checklist_unreadable": "its checklist or gate could not be read",
        "checklist_empty": "its checklist was empty",
        "backoff": "the watch's run did not settle its items",
        "batch_too_long": "its batch did not fit the model, and could be made smaller",
        "looping": "routines had triggered each other for as many rounds as they may",
        "clock_was_wrong": "the clock had been far ahead, and was put right",
        "held_by_clock": "the clock was set far back, to before slots that it has had",
        "planned_too_far": "its next slot had been planned under a clock that was ahead",
        "backoff_left": "its wait after a failure was not over",
        "new_cause": "the person had not heard of this failure since the last success",
        "expired": "it had expired",
        "run_unfinished": "its run was unfinished",
        "handover_waits": "a handover or a move waited for the run to end",
        "was_paused": "it was paused before",
        "one_on_at_a_time": "it is a briefing routine, and another one was on",
    }
