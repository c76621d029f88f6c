"""Whether a bot is busy, and what the home has spent today."""

from collections.abc import Collection
from datetime import datetime, timedelta

from watchbill.engine.context import Context
from watchbill.engine.inputs import SetBusy
from watchbill.engine.machine import Concern, Keeper
from watchbill.engine.signals import BotFreed
from watchbill.engine.state import Bot
from watchbill.errors import InputError, NotFound
from watchbill.spelling import suggestion
from watchbill.values import Json

LONGEST_BUSY_SIGNAL = timedelta(hours=24)
MAX_TOLD, MAX_TOLD_LENGTH = 10, 600
DAYS_KEPT = 14
"""Of spending."""


def must_exist(name: str, what: str, known: Collection[str]) -> None:
    if name not in known:
        raise NotFound(f"There is no {what} {name[:80]!r}. {suggestion(name[:80], known)}")


def is_busy(context: Context, bot: str) -> bool:
    until = context.bot(bot).busy_until
    return bool(context.memory.working[bot]) or (until is not None and until > context.now)


def note_told(context: Context, bot: str, routine: str, text: str, *, confined: bool) -> None:
    """In a conversation, the bot knows what its routines lately told the person."""
    kept = context.tables.save(context.bot(bot))
    told = {"at": context.stamp, "routine": routine, "text": text[:MAX_TOLD_LENGTH], "confined": confined}
    kept.told = [*kept.told, told][-MAX_TOLD:]


def lately_told(context: Context, bot: str, *, with_outside_text: bool) -> list[Json]:
    oldest = context.now - context.limits.keep_outside_text
    return [
        told
        for told in context.bot(bot).told
        if not told["confined"] or (with_outside_text and datetime.fromisoformat(told["at"]) > oldest)
    ]


def spent_today(context: Context) -> float:
    home = context.tables.home
    return home.spent if home.spend_day == context.today else home.spent_earlier.get(context.today, 0.0)


def spend(context: Context, cost: float) -> None:
    if cost:
        home = context.tables.save(context.tables.home)
        spent = spent_today(context) + cost
        if home.spend_day and home.spend_day != context.today:
            days = home.spent_earlier | {home.spend_day: home.spent}
            home.spent_earlier = dict(
                [each for each in days.items() if each[0] != context.today][-DAYS_KEPT:]
            )
        home.spent, home.spend_day = spent, context.today


def daily_cap_reached(context: Context) -> bool:
    cap = context.config.daily_cost
    return cap is not None and spent_today(context) >= cap


class BusySignal(Keeper[Bot]):
    def moment(self) -> datetime | None:
        return self.document.busy_until

    def wake(self) -> None:
        self.context.tables.save(self.document).busy_until = None
        self.context.signals.append(BotFreed(self.document.id))


concern = Concern({Bot.table: BusySignal})


@concern.on(SetBusy)
def _set_busy(context: Context, signal: SetBusy) -> Json:
    must_exist(signal.bot, "bot", context.config.bots)
    if signal.span > LONGEST_BUSY_SIGNAL:
        raise InputError("A busy signal lasts at most 24h. Send a shorter one, and renew it.")
    until = context.tables.save(context.bot(signal.bot)).busy_until = context.now + signal.span
    return {"bot": signal.bot, "busy_until": until.isoformat()}
