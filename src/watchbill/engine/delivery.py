"""Messages to the person: saved first, then sent to each channel by the `delivery` chart."""

from datetime import datetime, timedelta

from watchbill.charts.delivery import DeliveryChart
from watchbill.engine.context import BRIEF_READER, Context, tags_of
from watchbill.engine.effects import Send
from watchbill.engine.inputs import Result
from watchbill.engine.machine import Concern, Machine
from watchbill.engine.signals import Configured, Mended, Started, Trouble
from watchbill.engine.state import Delivery
from watchbill.engine.waits import doubling
from watchbill.times import wording
from watchbill.values import Failure, Json, Message, MessageKind


def tell(
    context: Context,
    kind: MessageKind,
    title: str,
    text: str,
    *,
    routine: str | None = None,
    bot: str | None = None,
    run: str | None = None,
    ref: str = "",
    link: str = "/",
    meeting: str = "",
    expires: datetime | None = None,
) -> None:
    """`link` is a path on the service's page."""
    message, spec = context.new_id("m"), context.specs.get(routine or "")
    number, waiting = context.tables.home.serial, context.tables.deliveries
    for channel in dict.fromkeys((spec and spec.channels) or context.config.channels):
        if len(waiting) >= context.limits.max_waiting_messages:
            DeliveryMachine(context, next(iter(waiting.values()))).send("crowded")
        delivery = Delivery(
            # Timers due at one moment fire in the order of their ids, so these must sort oldest first.
            id=f"{number:012}/{channel}",
            message=message,
            channel=channel,
            kind=kind,
            title=title,
            text=text,
            expires=expires or context.now + context.limits.message_expiry,
            routine=routine,
            bot=bot,
            run=run,
            ref=ref,
            link=link,
            meeting=meeting,
            urgent=bool(spec and spec.urgent),
        )
        DeliveryMachine(context, delivery).send("go")


class DeliveryMachine(Machine[Delivery]):
    chart = DeliveryChart
    failure: Failure

    def tags(self) -> Json:
        delivery = self.document
        return tags_of(delivery.routine, delivery.bot, message=delivery.message, channel=delivery.channel)

    def moment(self) -> datetime | None:
        delivery = self.document
        return min(delivery.retry_at, delivery.expires) if delivery.retry_at else None

    def receive(self, result: Result) -> None:
        if result.failure:
            self.failure = result.failure
        self.send("errored" if result.failure else "accepted")

    def finish(self) -> None:
        delivery = self.document
        if delivery.run or delivery.state != "delivered":
            line = {
                "run": delivery.run,
                "status": delivery.state,
                "kind": delivery.kind,
                "cause": delivery.cause,
            }
            self.context.output.history.append(
                {"at": self.context.stamp, "type": "delivery", **self.tags(), **line}
            )

    # Guards

    def stale(self) -> bool:
        return self.reached(self.document.expires)

    def channel_removed(self) -> bool:
        return self.document.channel not in self.context.config.channels

    def overtaken(self) -> bool:
        delivery, tables = self.document, self.context.tables
        if delivery.ref and self.stale():
            return False  # The question ran out with it, and the person may never have been asked.
        if delivery.ref.startswith("run:"):
            run = tables.runs.get(delivery.run or "")
            return run is None or run.ref != delivery.ref
        if delivery.ref:
            instance = tables.instances.get(delivery.run or "")
            return instance is None or all(step.ref != delivery.ref for step in instance.steps)
        if delivery.meeting:
            meeting = tables.meetings.get(delivery.meeting)
            return meeting is None or (delivery.kind == "reminder" and meeting.start != delivery.expires)
        return delivery.kind == "brief" and self.context.watch_of(BRIEF_READER) is None

    def quiet_hours(self) -> bool:
        hours = self.context.config.quiet_hours
        return hours is not None and hours.holds(self.now, self.context.zone)

    def urgent(self) -> bool:
        return self.document.kind == "reminder" or self.document.urgent

    def permanent(self) -> bool:
        return self.failure.kind in ("fatal", "signed_out", "out_of_credit")

    # Actions

    def hold(self) -> None:
        assert self.context.config.quiet_hours
        self.document.retry_at = self.context.config.quiet_hours.closes_after(self.now, self.context.zone)

    def wait_for_channel(self) -> None:
        delivery = self.document
        delivery.retry_at, delivery.cause = delivery.expires, "It is no longer in the config."
        self._report_channel(delivery.cause, f"Put [channels.{delivery.channel}] back.")

    def _report_channel(self, cause: str, fix: str) -> None:
        channel = self.document.channel
        what = f"The channel {channel} takes no messages."
        self.context.signals.append(Trouble("channel", channel, what, cause, fix))

    def _report_loss(self, cause: str) -> None:
        """A reminder's title is a meeting's, which is not stored."""
        delivery, context = self.document, self.context
        if delivery.meeting:
            which = (
                f"the {delivery.kind} for the meeting at {delivery.expires.astimezone(context.zone):%H:%M}"
            )
        else:
            which = f"{delivery.title} (run {delivery.run})" if delivery.run else delivery.title
        detail = f"{self.now.astimezone(context.zone):%Y-%m-%d %H:%M}: {which}"
        what, fix = (
            f"A message never reached {delivery.channel}.",
            "`watchbill runs --json` has what a run said.",
        )
        context.signals.append(Trouble("undelivered", delivery.channel, what, cause, fix, details=(detail,)))
        if self.channel_removed():
            context.signals.append(Mended("channel", delivery.channel))

    def report_expiry(self) -> None:
        self._report_loss(f"It expired before it could be sent. {self.document.cause}".strip())

    def report_refusal(self) -> None:
        self._report_loss(f"The channel refused it. {self.failure.cause}")

    def report_crowding(self) -> None:
        self._report_loss(
            f"It was the oldest of {wording.count(self.limits.max_waiting_messages, 'message')}."
        )

    def transmit(self) -> None:
        delivery = self.document
        delivery.attempts += 1
        key = f"{self.context.tables.home.identity}-{delivery.message}"
        message = Message(
            key,
            delivery.kind,
            delivery.title,
            delivery.text,
            delivery.routine or "",
            delivery.ref,
            delivery.link,
        )
        self.request(Send(delivery.channel, message))

    def note_delivery(self) -> None:
        delivery = self.document
        delivery.cause = ""
        self.context.signals.append(Mended("channel", delivery.channel))
        self.context.record(
            "delivery", self.tags() | tags_of(ref=delivery.ref), kind=delivery.kind, text=delivery.text
        )

    def note_failure(self) -> None:
        remedy = self.failure.remedy if self.permanent() else ""
        self.document.cause = f"{self.failure.cause} {remedy}".strip()
        self.context.record("delivery_failed", self.tags(), cause=self.failure.cause)
        self._report_channel(
            self.failure.cause, self.failure.remedy or "Check it with `watchbill doctor --send`."
        )

    def back_off(self) -> None:
        wait = doubling(self.limits.delivery_wait, self.document.attempts, self.limits.delivery_max_wait)
        # A long wait must not use up the last minutes in which a reminder is of use.
        wait = min(wait, max((self.document.expires - self.now) / 2, self.limits.delivery_wait))
        asked = timedelta(seconds=min(self.failure.wait or 0, self.limits.message_expiry.total_seconds()))
        self.document.retry_at = self.now + max(wait, asked)

    def go_on(self) -> None:
        self.document.retry_at = None
        self.then("go")


concern = Concern({Delivery.table: DeliveryMachine})


def _oldest_first(context: Context) -> list[Delivery]:
    return sorted(context.tables.deliveries.values(), key=lambda delivery: delivery.id)


@concern.on(Started)
def _send_again(context: Context, _: Started) -> None:
    if context.attending:
        for delivery in _oldest_first(context):
            DeliveryMachine(context, delivery).send("restarted")


@concern.on(Configured)
def _follow_config(context: Context, _: Configured) -> None:
    hours, far = context.config.quiet_hours, context.now + context.limits.message_expiry
    opens = hours and hours.closes_after(context.now, context.zone)
    for delivery in _oldest_first(context) if context.attending else ():
        machine = DeliveryMachine(context, delivery)
        waits_until = delivery.expires if machine.channel_removed() else opens
        if (delivery.state == "held" and delivery.retry_at != waits_until) or (
            delivery.retry_at or far
        ) > far:
            machine.wake()
