"""One call of a model: its conversation is read back and made to fit, and its reply is priced."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from watchbill.adapters.models.usage import plus, with_usage
from watchbill.adapters.programs import in_thread
from watchbill.adapters.secrets import redact
from watchbill.config.prices import cost_of
from watchbill.engine.effects import Billed, CallModel
from watchbill.service.connections import Connections
from watchbill.store.base import Store
from watchbill.store.threads import transcripts
from watchbill.values import Failure, ModelReply, ModelRequest, Turn

_OPAQUE = frozenset({"signature", "thought_signature", "encrypted_content", "data", "id", "type"})
"""Parts of reasoning that hold no readable text. A short secret could occur in them by chance."""


async def call_model(connections: Connections, store: Store, effect: CallModel) -> Billed:
    """Earlier runs of the thread are left out until the conversation fits. Every try is billed."""
    model, entry = connections.model(effect.model), connections.config.models[effect.model]
    conversations: Iterable[tuple[Turn, ...]] = [effect.turns]
    if not effect.turns:
        conversations = transcripts(await in_thread(store.thread, effect.thread), effect.run)
    reply: ModelReply | None = None
    for turns in conversations:
        request = ModelRequest(turns, effect.tools, effect.schema)
        try:
            latest = with_usage(await model.reply(request), request)
        except Failure as failure:
            if failure.kind == "too_long" and any(turn.earlier for turn in turns):
                continue
            if reply and failure.kind == "too_long":
                break
            raise
        reply = plus(latest, reply) if reply else latest
        if reply.ending != "too_long":
            break
    assert reply
    used = (reply.input_tokens, reply.output_tokens, reply.cache_read_tokens, reply.cache_write_tokens)
    return Billed(_without_secrets(reply), cost_of(entry, *used) or 0.0)


def _without_secrets(reply: ModelReply) -> ModelReply:
    """Signed reasoning that held a secret no longer verifies, and the run then goes on without it."""
    calls = tuple(replace(call, arguments=_redacted(call.arguments)) for call in reply.calls)
    return replace(reply, text=redact(reply.text), calls=calls, reasoning=_redacted(reply.reasoning, _OPAQUE))


def _redacted(value: Any, spared: frozenset[str] = frozenset()) -> Any:
    if isinstance(value, dict):
        return {key: it if key in spared else _redacted(it, spared) for key, it in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(it, spared) for it in value]
    return redact(value) if isinstance(value, str) else value
