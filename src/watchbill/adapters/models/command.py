"""An agent's command line: the conversation goes to its stdin, and its stdout is the answer.

It brings its own tools, so it is offered none.
"""

import json
import re
import time
from pathlib import Path

from watchbill.adapters.models import on_activity
from watchbill.adapters.models.shaping import schema_instruction
from watchbill.adapters.models.usage import tokens_in
from watchbill.adapters.programs import CommandFailed, run_command
from watchbill.config.models import ModelConfig
from watchbill.values import Failure, ModelReply, ModelRequest

_SIGNED_OUT = re.compile(
    r": (error: )?not (logged|signed) in\b|please run /login$", re.IGNORECASE | re.MULTILINE
)
_USAGE_LIMIT = re.compile(
    r": (error: )?(you.ve hit your usage limit|claude ai usage limit reached(\|(?P<reset>\d{10})$)?)",
    re.IGNORECASE | re.MULTILINE,
)


class CommandModel:
    def __init__(self, config: ModelConfig, folder: Path) -> None:
        assert config.command
        self._argv, self._folder, self._max_tokens = config.command, folder, config.max_output_tokens
        self._pass_env = config.pass_env

    async def reply(self, request: ModelRequest) -> ModelReply:
        prompt = _prompt(request)
        try:
            output = await run_command(
                self._argv,
                folder=self._folder,
                stdin=prompt,
                on_activity=on_activity.get(),
                pass_env=self._pass_env,
            )
        except CommandFailed as failure:
            raise self._explained(failure) from None
        answer = output.strip()
        too_much = self._max_tokens and tokens_in(answer) > self._max_tokens
        return ModelReply(
            answer, (), tokens_in(prompt), tokens_in(answer), "cut_off" if too_much else "whole"
        )

    def _explained(self, failure: CommandFailed) -> Failure:
        """Only a failed program's last complaint is read: an answer may well talk about limits."""
        program, said = self._argv[0], f"{failure.cause}\n: {failure.last_printed}"
        if _SIGNED_OUT.search(said):
            remedy = f"Sign in to {program} as the user that runs Watchbill, or list its key in pass_env."
            return Failure(f"{program} is signed out.", "signed_out", remedy=remedy)
        if limit := _USAGE_LIMIT.search(said):
            wait = max(int(limit["reset"]) - time.time(), 0) if limit["reset"] else None
            return Failure(f"The usage limit of {program} is reached.", "usage_limit", wait=wait)
        return failure


def _prompt(request: ModelRequest) -> str:
    """A JSON line per turn, so that no text can pass for another speaker's turn."""
    lines = [
        "This is a conversation, one JSON object per turn. Follow the system turns, and reply to the last "
        "turn as the assistant. Print only the text of your reply.",
        *(
            json.dumps({"role": turn.role, "text": turn.text}, ensure_ascii=False)
            for turn in request.turns
            if turn.text
        ),
    ]
    if request.schema is not None:
        lines.append(schema_instruction(request.schema))
    return "\n".join(lines) + "\n"
