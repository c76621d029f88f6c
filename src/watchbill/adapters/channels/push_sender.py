"""The child process that hands messages to Apprise.

A line of JSON comes in. Out go the number of each part that has arrived, and then the failure or `null`.
No part of the URL is ever quoted, since it is a secret.
"""

import json
import logging
import re
import smtplib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from itertools import islice
from typing import Any, cast

import requests
from apprise import LOGGER_NAME, Apprise, NotifyBase, NotifyFormat

from watchbill.adapters import reach
from watchbill.adapters.channels import parts
from watchbill.adapters.channels.push_services import (
    ASSET,
    fits,
    open_service,
    without_mentions,
    without_previews,
)
from watchbill.adapters.channels.statuses import status_failure
from watchbill.adapters.web import seconds_to_wait
from watchbill.values import Failure

MAX_TITLE = 190
MAX_PARTS = 200
_SLACK_PASSING = ("fatal_error", "internal_error", "request_timeout", "service_unavailable")
_SLACK_LIMITED = ("ratelimited", "rate_limited", "message_limit_exceeded")


def notify(url: str, title: str, text: str, link: str, skip: int = 0) -> Iterator[int]:
    """Sends all but the first `skip` parts, and yields the number of each."""
    service = open_service(url)
    sender = Apprise(asset=ASSET)
    sender.add(service)
    whole = _in_parts(service, title, text, link)
    for number, (heading, body) in enumerate(whole[skip:], skip + 1):
        with _watched(service) as watch:
            sent = sender.notify(body, heading, body_format=NotifyFormat.TEXT)
        if not sent:
            raise watch.failure()
        yield number


def _in_parts(service: NotifyBase, title: str, text: str, link: str) -> list[tuple[str, str]]:
    """The link follows the text."""
    title, text = (without_mentions(service, it.encode(errors="replace").decode()) for it in (title, text))
    body = ((text.strip() and text) or title) + (f"\n\n{link}" if link else "")
    title = " ".join(title.split())[: min(MAX_TITLE, service.body_maxlen // 4)]
    if fits(service, title, body):
        return [(title, body)]
    widest = f"{title} ({MAX_PARTS}/{MAX_PARTS})"
    found = parts.split(body, service.body_maxlen, lambda part: fits(service, widest, part))
    if len(bodies := list(islice(found, MAX_PARTS + 1))) > MAX_PARTS:
        raise Failure(
            f"The message would take over {MAX_PARTS} parts on {service.service_name}.",
            remedy="Make it shorter, or use another channel.",
        )
    return [(f"{title} ({number}/{len(bodies)})", part) for number, part in enumerate(bodies, 1)]


class _Watch(logging.Handler):
    """Apprise says only whether a message was sent, so this watches the responses for the cause."""

    def __init__(self, service: NotifyBase) -> None:
        super().__init__()
        self._name = str(service.service_name)
        self._refusal: Failure | None = None

    def failure(self) -> Failure:
        remedy = "Check that it is up, and the channel's URL."
        return self._refusal or Failure(f"{self._name} did not take the message.", "transient", remedy=remedy)

    def note(self, response: requests.Response) -> None:
        if response.status_code >= 300:
            wait = seconds_to_wait(response.headers.get("Retry-After", ""))
            self._refusal = status_failure(self._name, response.status_code, wait)
        elif self._name == "Slack":
            with suppress(ValueError, KeyError, TypeError):
                self._refusal = _slack_failure(response.json()["error"])

    def emit(self, record: logging.LogRecord) -> None:
        """Apprise logs an error while it handles it."""
        error = sys.exception()
        while error and not isinstance(error, smtplib.SMTPException):
            error = error.__context__
        codes = [code for code, _ in getattr(error, "recipients", {}).values()]
        if (code := min(codes, default=getattr(error, "smtp_code", 0))) >= 500:
            remedy = "Check the login and the addresses in the channel's URL."
            self._refusal = Failure(f"The mail server refused the message (SMTP {code}).", remedy=remedy)


def _slack_failure(error: str) -> Failure:
    """Slack refuses with status 200."""
    code = error if re.fullmatch(r"[a-z_]{1,60}", error) else "unknown_error"
    if code in (*_SLACK_PASSING, *_SLACK_LIMITED):
        return Failure(f"Slack could not take the message ({code}).", "transient")
    remedy = "Invite the bot to the channel, and check its token and scopes."
    return Failure(f"Slack refused the message ({code}).", remedy=remedy)


@contextmanager
def _watched(service: NotifyBase) -> Iterator[_Watch]:
    """Apprise has no hook for its requests, but this process makes no others."""
    watch, send = _Watch(service), requests.Session.send

    def send_and_note(self: requests.Session, request: requests.PreparedRequest, **options: Any) -> Any:
        with suppress(ValueError, TypeError):
            payload = json.loads(cast(bytes, request.body))
            if (safer := without_previews(service, payload)) != payload:
                request.prepare_body(json.dumps(safer), None)
        watch.note(response := send(self, request, **options))
        return response

    logger = logging.getLogger(LOGGER_NAME)
    logger.handlers, logger.propagate = [watch], False
    logger.setLevel(logging.DEBUG)
    requests.Session.send = send_and_note  # type: ignore[method-assign]
    try:
        yield watch
    finally:
        requests.Session.send = send  # type: ignore[method-assign]


def _answers(request: str) -> Iterator[object]:
    try:
        yield from notify(**json.loads(request))
    except Failure as raised:
        failure = reach.explained(raised)
        yield {"cause": failure.cause, "kind": failure.kind, "remedy": failure.remedy, "wait": failure.wait}
    except Exception as error:
        yield {"cause": f"Apprise raised {type(error).__name__}."}
    else:
        yield None


if __name__ == "__main__":
    out = sys.stdout
    with redirect_stdout(sys.stderr):
        for line in sys.stdin:
            for answer in _answers(line):
                print(json.dumps(answer), file=out, flush=True)
