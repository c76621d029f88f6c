"""Who may use each route, and whose name the home records."""

import json

import pytest

from tests.support.api import bearer, path_of, refusal
from tests.support.cli import eventually
from watchbill.service.routes import ROUTES

ADMITTED = {
    "owner": {"owner"},
    "admin": {"owner", "admin"},
    "member": {"owner", "admin", "member"},
    "webhook": {"owner", "admin", "webhook"},
}
ROLES = ADMITTED.keys()


def status(api, name, headers):
    """The body is no JSON, so a caller who is let in changes nothing."""
    route = ROUTES[name]
    request = api.client.build_request(
        route.method, path_of(route), content=b"{", headers={"Content-Type": "application/json"}
    )
    del request.headers["Authorization"]
    request.headers.update(headers)
    response = api.client.send(request, stream=True)
    response.close()
    return response.status_code


def test_the_table_of_routes_is_all_that_is_served_under_v1(api):
    paths = api.client.get("/openapi.json").json()["paths"]
    served = {(method.upper(), path) for path in paths for method in paths[path] if path.startswith("/v1")}
    assert served == {(route.method, f"/v1{route.path}") for route in ROUTES.values()}


@pytest.mark.parametrize("name", ROUTES)
def test_a_route_refuses_no_token_and_a_wrong_one(api, name):
    assert status(api, name, {}) == 401
    assert status(api, name, bearer(api.tokens["owner"][:-1])) == 401


@pytest.mark.parametrize("name", ROUTES)
def test_a_route_admits_its_roles_and_refuses_every_other(api, name):
    statuses = {role: status(api, name, bearer(api.tokens[role])) for role in ROLES}
    admitted = ADMITTED[ROUTES[name].role]
    assert {role for role in ROLES if statuses[role] == 403} == ROLES - admitted
    assert {statuses[role] for role in admitted} <= {200, 400, 404, 409}


def test_presence_moves_and_what_can_run_a_command_are_the_owners_alone():
    owners = {name for name, route in ROUTES.items() if route.role == "owner"}
    moves = {name for name, route in ROUTES.items() if route.path.startswith("/move/")}
    assert owners >= {"visit", "create_routine", "change_routine", *moves}


def test_a_member_only_talks_and_sees_schedules_and_a_webhook_token_has_one_route():
    lowest = {name: route.role for name, route in ROUTES.items() if route.role in ("member", "webhook")}
    members = dict.fromkeys(("next_wake", "routines", "routine", "ask"), "member")
    assert lowest == members | {"webhook": "webhook"}


@pytest.mark.parametrize("header", ["{}", "Basic {}", "Bearer", "Bearer {} x"])
def test_a_token_counts_only_as_a_bearer_token(api, header):
    assert status(api, "routines", {"Authorization": header.format(api.tokens["owner"])}) == 401


def test_who_decided_comes_from_the_token_and_never_from_the_request(api):
    ref = api.client.post("/v1/routines/asker/run", json={"wait": True}).json()["result"]["ref"]
    path, ben = f"/v1/approvals/{ref}/answer", bearer(api.tokens["admin"])
    assert api.client.post(path, json={"text": "Blue", "by": "owner"}, headers=ben).status_code == 400
    assert api.client.post(f"{path}?by=owner", json={"text": "Blue"}, headers=ben).status_code == 400
    assert api.client.post(path, json={"text": "Blue", "wait": True}, headers=ben).status_code == 200
    lines = [line for file in (api.home / "journal").iterdir() for line in file.read_text().splitlines()]
    decisions = [record for record in map(json.loads, lines) if record["type"] == "decision"]
    assert [record["by"] for record in decisions if record["ref"] == ref] == ["ben"]


@pytest.mark.parametrize(
    ("role", "thread", "schedules"),
    [
        ("owner", "chat-assistant", True),
        ("admin", "chat-assistant", True),
        ("member", "chat-assistant.chloe", False),
    ],
)
def test_a_member_speaks_as_a_guest_and_not_as_the_person(api, role, thread, schedules):
    said = api.client.post(
        "/v1/bots/assistant/messages", json={"text": "Hi"}, headers=bearer(api.tokens[role])
    )
    assert (said.json()["thread"], said.json()["result"]["text"]) == (thread, "Seen.")
    offered = [tool["function"]["name"] for tool in api.model.requests[-1].body["tools"]]
    assert ("create_routine" in offered) == schedules


@pytest.mark.parametrize(("extra", "code"), [({"guest": None}, 400), ({"room": "lobby"}, 409)])
def test_a_member_cannot_leave_the_guests_thread(api, extra, code):
    headers = bearer(api.tokens["member"])
    said = api.client.post("/v1/bots/assistant/messages", json={"text": "Hi"} | extra, headers=headers)
    assert said.status_code == code


def ended_run(api, routine):
    def ended():
        return [run for run in api.client.get(f"/v1/runs?routine={routine}").json() if "outcome" in run]

    return eventually(ended)[0]


@pytest.mark.parametrize(
    ("path", "role", "routine", "confined"),
    [
        ("/v1/webhooks/pushed", "webhook", "from-outside", True),
        ("/v1/events/built", "admin", "from-inside", False),
    ],
)
def test_a_webhook_starts_a_confined_run_and_an_event_does_not(api, path, role, routine, confined):
    assert api.client.post(path, json={"data": "b-17"}, headers=bearer(api.tokens[role])).status_code == 200
    lines = api.client.get(f"/v1/threads/{ended_run(api, routine)['thread']}").json()
    [request] = [line for line in lines if line["role"] == "user"]
    assert (request["confined"], "b-17" in request["text"]) == (confined, True)


def test_a_webhook_takes_plain_text_and_does_not_name_the_routines(api):
    sent = api.client.post(
        "/v1/webhooks/texted?try=1", content="disk=full", headers=bearer(api.tokens["webhook"])
    )
    assert sent.json() == {
        "event": "texted",
        "triggered": 1,
        "reached": 0,
        "kept": 0,
        "unhandled": 0,
        "duplicate": False,
    }
    assert '"disk=full"' in ended_run(api, "plain")["text"]


def test_a_webhook_token_sends_only_its_own_events(api):
    assert refusal(api.client.post("/v1/webhooks/built", headers=bearer(api.tokens["webhook"])))[0] == 403
