"""What is public keeps working: it may grow, but nothing is removed or changed."""

import pytest

import watchbill.workflows
from tests.compatibility.surface import broken, pinned, surface
from watchbill.cli import moving
from watchbill.config.home import ServiceConfig
from watchbill.service.routes import ROUTES


def test_each_pinned_promise_still_holds():
    assert sorted(broken(pinned())) == []


@pytest.mark.parametrize(
    ("replacement", "breaks"),
    [
        (lambda until, *, urgent=False: None, False),
        (lambda until, urgent=False: None, False),
        (lambda until="": None, False),
        (lambda until, urgent: None, True),
        (lambda words: None, True),
        (lambda *, until: None, True),
    ],
    ids=["new keyword", "new optional", "made optional", "new required", "renamed", "no longer by place"],
)
def test_a_changed_signature_is_caught_and_a_grown_one_is_not(monkeypatch, replacement, breaks):
    before = surface()
    monkeypatch.setattr(watchbill.workflows, "wait", replacement)
    assert bool(broken(before)) == breaks


def test_a_removed_route_key_or_command_is_caught(monkeypatch):
    monkeypatch.delitem(ROUTES, "prune")
    # A copy, since a key that is put back comes last, and messages list the keys in order.
    keys = {name: field for name, field in ServiceConfig.model_fields.items() if name != "port"}
    monkeypatch.setattr(ServiceConfig, "__pydantic_fields__", keys)
    monkeypatch.setattr(moving.app, "registered_commands", [])
    assert broken(pinned()) >= {
        "route POST /v1/prune for owner",
        "config.service.port",
        "command watchbill move --undo",
    }
