"""`[channels.*]`: where messages reach the person."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from watchbill.config.fields import (
    FilePath,
    Section,
    Supplied,
    Variable,
    WebAddress,
)


def _apprise_url(text: str) -> str:
    if "://" not in text:
        raise ValueError('is not an Apprise URL. Write it like "ntfy://host/topic".')
    return text


class ChannelConfig(Section):
    url: Annotated[str, AfterValidator(_apprise_url)] | None = None
    url_env: Variable | None = None
    webhook: WebAddress | None = None
    console: Literal[True] | None = None
    adapter: Supplied = None
    secret_env: Variable | None = None
    secret_file: FilePath | None = None

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        self.one_of("address", "url", "url_env", "webhook", "console", "adapter")
        return self
