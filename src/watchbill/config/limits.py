"""`[limits]`: every number that a rule uses."""

from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, Field

from watchbill.config.fields import Count, Duration, NotASwitch, Section


def _at_least_a_second(span: timedelta) -> timedelta:
    if span < timedelta(seconds=1):
        raise ValueError('is too short. Use at least "1s".')
    return span


Wait = Annotated[Duration, AfterValidator(_at_least_a_second)]


class Limits(Section):
    # Schedules
    max_routines: Count = 10_000
    min_period: Wait = timedelta(seconds=60)
    on_time: Wait = timedelta(seconds=60)
    max_catch_up: Count = 24
    catch_up_pace: Duration = timedelta(seconds=1)
    clock_error: Wait = timedelta(hours=24)

    # Events
    max_rounds: Count = 10
    max_waiting_events: Count = 10_000
    event_batch: Count = 100
    keep_keyed_events: Wait = timedelta(hours=24)
    keep_event_ids: Wait = timedelta(days=7)
    max_event_ids: Count = 100_000
    # Runs
    max_running: Count = 64
    busy_wait: Duration = timedelta(hours=1)
    retry_wait: Wait = timedelta(seconds=15)
    rate_limit_wait: Wait = timedelta(seconds=60)
    usage_limit_wait: Duration = timedelta(hours=12)
    stall: Wait = timedelta(minutes=20)
    time_limit: Wait = timedelta(hours=3)
    max_steps: Count = 30
    max_calls_per_reply: Count = 32
    max_text: Count = 100_000
    approval_expiry: Wait = timedelta(hours=24)
    memory_notes: Count = 50
    keep_outside_text: Wait = timedelta(hours=24)
    keep_looked_up: Wait = timedelta(minutes=30)
    # Workflows
    max_instances: Count = 50_000
    max_workflow_steps: Count = 100
    guard_timeout: Wait = timedelta(seconds=5)
    # Heartbeats
    deferral_wait: Wait = timedelta(seconds=30)
    max_deferrals: Annotated[int, Field(ge=0), NotASwitch] = 10
    shortest_finding: Count = 8
    repeat_finding: Duration = timedelta(hours=24)
    # Delivery
    delivery_wait: Wait = timedelta(seconds=30)
    delivery_max_wait: Wait = timedelta(minutes=10)
    message_expiry: Wait = timedelta(hours=48)
    max_waiting_messages: Count = 10_000
    # Watches
    boot_delay: Duration = timedelta(minutes=2)
    probe_wait: Wait = timedelta(minutes=1)
    first_mail: Duration = timedelta(hours=24)
    first_sent: Duration = timedelta(days=14)
    calendar_ahead: Wait = timedelta(hours=36)
    batch: Count = 50
    mail_wait: Wait = timedelta(minutes=10)
    max_waiting_mail: Count = 1_000
    max_meetings: Count = 500
    seen_mail: Count = 2_000
    source_wait: Wait = timedelta(minutes=4)
    source_max_wait: Wait = timedelta(minutes=59)
    source_timeout: Wait = timedelta(minutes=2)
    backoff: Wait = timedelta(minutes=15)
    max_backoff: Wait = timedelta(hours=4)
    backoff_jitter: Annotated[float, Field(ge=0, lt=1), NotASwitch] = 0.1
    runs_per_day: Count = 24
    gather_after: Count = 6
    gather: Duration = timedelta(hours=1)
    gather_bulk: Duration = timedelta(hours=4)
    lessons: Count = 300
    # The brief
    reminder: Duration = timedelta(minutes=10)
    prep: Duration = timedelta(hours=4)
    away: Wait = timedelta(hours=3)
    keep_in_brief: Wait = timedelta(days=3)
    follow_up_days: Count = 3
    seek_replies: Wait = timedelta(hours=1)
    keep_waiting: Wait = timedelta(days=14)
    keep_conversations: Wait = timedelta(days=30)
    max_conversations: Count = 2_000
    morning_early: Duration = timedelta(minutes=10)
    morning_grace: Duration = timedelta(minutes=20)
    # Incidents
    thread_retries: Annotated[int, Field(ge=0)] = 2
    incidents_per_window: Count = 5
    incident_window: Wait = timedelta(hours=1)
    keep_cases: Wait = timedelta(days=3)
    # Retention
    keep_journal: Wait = timedelta(days=30)
    keep_history: Wait = timedelta(days=90)
    keep_threads: Wait = timedelta(days=30)
