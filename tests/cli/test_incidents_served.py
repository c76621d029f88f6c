"""A failure and its retry, through the real commands and a model server."""

import re

from tests.support.cli import eventually, serving, watchbill
from tests.support.model_server import ModelServer, calls, fails, says


def answer(request):
    messages = request.body["messages"]
    last = messages[-1]
    if "You are ada" in messages[0]["content"]:
        return (
            says("The report is ready.") if "boss" in last["content"] else fails(400, message="Bad request")
        )
    if last["role"] == "tool":
        return says("It should work now.")
    return calls("retry_thread", thread=re.search(r'"thread": "([\w-]+)"', last["content"])[1], why="A blip.")


def test_a_chief_retries_a_failed_run_and_the_list_shows_it(tmp_path):
    with ModelServer(answer) as model:
        (tmp_path / "watchbill.toml").write_text(f"""
models.local = {{ model = "any", base_url = "{model.url}" }}
bots = {{ boss = {{ chief = true }}, ada = {{}} }}
routines.report = {{ every = "24h", bot = "ada", prompt = "Write the report." }}
""")
        assert "no incidents" in watchbill(tmp_path, "incidents").stdout
        with serving(tmp_path):
            watchbill(tmp_path, "run", "report")
            eventually(lambda: "The report is ready." in watchbill(tmp_path, "runs", "--json").stdout)
            eventually(lambda: "should work" in watchbill(tmp_path, "incidents", "--json").stdout)
    [incident] = watchbill(tmp_path, "incidents", "--json").json()
    assert (incident["to"], incident["state"]) == ("boss", "answered")
    assert incident["done"] == ["boss retried it. A blip.", "boss said: It should work now."]
    assert "retried" in watchbill(tmp_path, "incidents").stdout
