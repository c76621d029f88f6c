"""Handles any model's result: bills it, checks the reply, and reports whether the model is up."""

from watchbill.engine.effects import Billed, CallModel
from watchbill.engine.events import Charged, Event, Trouble
from watchbill.engine.inputs import Result
from watchbill.engine.state import Notice
from watchbill.replies import read_reply
from watchbill.values import Failure, ModelReply

_LASTING = {
    "signed_out": "is signed out",
    "out_of_credit": "is out of credit",
    "usage_limit": "is at its usage limit",
}


def read_result(result: Result) -> tuple[list[Event], ModelReply | Failure]:
    """What others must hear of it, and the reply."""
    call, billed = result.effect, result.value
    assert isinstance(call, CallModel)
    if isinstance(billed, Billed):
        tokens = billed.reply.input_tokens + billed.reply.output_tokens
        return [Charged(call.run, call.model, billed.cost, tokens)], read_reply(billed.reply)
    assert result.failure
    lasting = result.failure.kind in _LASTING
    return [model_trouble(call.model, result.failure)] if lasting else [], result.failure


def is_transient(failure: Failure) -> bool:
    return failure.kind in ("transient", "rate_limit")


def model_trouble(model: str, failure: Failure) -> Trouble:
    what = f"The model {model} {_LASTING.get(failure.kind, 'is down')}."
    fix = failure.remedy or "Check it with `watchbill doctor --ask-models`."
    notice: Notice = "brief" if failure.kind in _LASTING else "none"
    return Trouble("model", model, what, failure.cause, fix, notice=notice)
