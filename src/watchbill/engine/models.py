"""What every model's result goes through: it is billed, judged, and says whether the model is up."""

from watchbill.engine import bots
from watchbill.engine.context import Context
from watchbill.engine.effects import Billed
from watchbill.engine.inputs import Result
from watchbill.engine.signals import Mended, Trouble
from watchbill.engine.state import Notice
from watchbill.replies import read_reply
from watchbill.values import Failure, ModelReply

_STANDING = {
    "signed_out": "is signed out",
    "out_of_credit": "is out of credit",
    "usage_limit": "is at its usage limit",
}


def take_reply(context: Context, model: str, result: Result) -> ModelReply | Failure:
    if isinstance(result.value, Billed):
        bots.spend(context, result.value.cost)
        context.signals.append(Mended("model", model))
        return read_reply(result.value.reply)
    assert result.failure
    if result.failure.kind in _STANDING:
        _report(context, model, _STANDING[result.failure.kind], result.failure)
    return result.failure


def note_given_up(context: Context, model: str, failure: Failure) -> None:
    """A passing failure is a problem only once its retries are spent."""
    if failure.kind in ("transient", "rate_limit"):
        _report(context, model, "is down", failure)


def _report(context: Context, model: str, state: str, failure: Failure) -> None:
    fix = failure.remedy or "Check it with `watchbill doctor --ask-models`."
    notice: Notice = "brief" if failure.kind in _STANDING else "none"
    context.signals.append(
        Trouble("model", model, f"The model {model} {state}.", failure.cause, fix, notice=notice)
    )
