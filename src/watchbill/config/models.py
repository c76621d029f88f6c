"""`[models.*]`: the models that a home may call."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from watchbill.config.fields import (
    AnyCase,
    Argv,
    Count,
    Dollars,
    FilePath,
    Section,
    Supplied,
    Variable,
    Variables,
    WebAddress,
)
from watchbill.config.limits import Wait


class Price(Section):
    """USD per million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class ModelConfig(Section):
    api: Annotated[Literal["openai", "openai-responses", "anthropic", "command"], AnyCase] = "openai"
    model: str = ""
    base_url: WebAddress | None = None
    api_key_env: Variable | None = None
    api_key_file: FilePath | None = None
    command: Argv | None = None
    pass_env: Variables = ()
    adapter: Supplied = None
    price: Price | None = None
    max_output_tokens: Count | None = None
    timeout: Wait | None = None

    @property
    def provider(self) -> str:
        """The provider whose API it uses."""
        return self.api.removesuffix("-responses")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.api == "command") != (self.command is not None):
            raise ValueError('needs both api = "command" and command = ["agent", "-p"], or neither.')
        if not (self.model or self.command or self.adapter):
            raise ValueError('has no model. Add the name that its server knows, like model = "qwen3:8b".')
        return self
