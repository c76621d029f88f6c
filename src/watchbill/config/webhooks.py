"""`[webhooks.*]`: events whose sender proves itself by a signature, and needs no token."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from watchbill.config.fields import AnyCase, FilePath, Section, Variable


class WebhookConfig(Section):
    signature: Annotated[Literal["github", "standard"], AnyCase]
    secret_env: Variable | None = None
    secret_file: FilePath | None = None
    old_secret_env: Variable | None = None
    old_secret_file: FilePath | None = None

    @model_validator(mode="after")
    def _has_one_secret(self) -> Self:
        self.one_of("secret", "secret_env", "secret_file")
        if self.old_secret_env and self.old_secret_file:
            self.one_of("old secret", "old_secret_env", "old_secret_file")
        return self
