"""One call of a model: its conversation is read back, and its reply is priced."""

from dataclasses import replace

from watchbill.adapters.programs import in_thread
from watchbill.adapters.secrets import redact
from watchbill.config.prices import cost_of
from watchbill.engine.effects import Billed, CallModel
from watchbill.service.connections import Connections
from watchbill.store.base import Store
from watchbill.store.threads import transcript
from watchbill.values import ModelRequest


async def call_model(connections: Connections, store: Store, effect: CallModel) -> Billed:
    model, entry = connections.model(effect.model), connections.config.models[effect.model]
    turns = effect.turns or transcript(await in_thread(store.thread, effect.thread), effect.run)
    reply = await model.reply(ModelRequest(turns, effect.tools, effect.schema))
    cost = cost_of(entry, reply.input_tokens, reply.output_tokens) or 0.0
    return Billed(replace(reply, text=redact(reply.text)), cost)
