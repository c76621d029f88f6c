"""The service as a process: its request checks, its lock, and its death."""

import httpx
import pytest

from tests.support.cli import eventually, serving, watchbill
from tests.support.llama import llama_server
from tests.support.model_server import HANG, ModelServer, says


def prompt_task(url):
    return f"""
        models.small = {{ api = "openai", model = "tiny", base_url = "{url}" }}
        routines.asker = {{ on = "go", prompt = "What is the capital of France? Answer in one sentence." }}
    """


def ended_runs(home):
    return [run for run in watchbill(home, "runs", "--json").json() if run.get("outcome")]


def test_the_service_guards_its_api_and_its_home_and_stops_cleanly(home_with):
    home = home_with("")
    with serving(home, fresh=True) as service, httpx.Client(base_url=service.url, trust_env=False) as client:
        assert service.url.startswith("http://127.0.0.1:")
        assert client.get("/healthz").status_code == 200
        assert client.get("/v1/routines").status_code == 401
        assert client.get("/v1/routines", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert (home / "token").stat().st_mode & 0o077 == 0

        code, _, stderr = watchbill(home, "serve", "--port", "0")
        assert (code, "Another Watchbill" in stderr) == (1, True)
        assert client.get("/v1/routines", headers={"Authorization": f"Bearer {service.token}"}).json() == []

        assert service.stop() == 0
        assert f"Serving {home} on {service.url}\n" in service.log.read_text()
    assert not (home / "service.json").exists()


def crash_during_request(home, model, number):
    with serving(home) as service:
        if number == 1:
            watchbill(home, "emit", "go")
        eventually(lambda: len(model.requests) == number)
        [run] = watchbill(home, "runs", "--json").json()
        service.kill()
    return run["run"]


def test_a_run_cut_off_by_a_crash_is_picked_up_once_as_the_same_run(home_with):
    with ModelServer(HANG, says("Paris.")) as model:
        home = home_with(prompt_task(model.url))
        cut_off = crash_during_request(home, model, 1)
        assert ended_runs(home) == []
        with serving(home):
            eventually(lambda: ended_runs(home))
        watchbill(home, "tick")
    assert [(run["run"], run["text"]) for run in ended_runs(home)] == [(cut_off, "Paris.")]
    assert len(model.requests) == 2


def test_a_run_cut_off_twice_fails(home_with):
    with ModelServer(HANG, HANG, says("Paris.")) as model:
        home = home_with(prompt_task(model.url))
        cut_off = crash_during_request(home, model, 1)
        crash_during_request(home, model, 2)
        watchbill(home, "tick")
    assert [(run["run"], run["outcome"]) for run in ended_runs(home)] == [(cut_off, "failed")]
    assert len(model.requests) == 2


@pytest.mark.live
def test_a_prompt_task_runs_through_the_service_on_a_real_model(home_with):
    with llama_server() as url, serving(home := home_with(prompt_task(url))):
        result = watchbill(home, "run", "asker", "--json").json()["result"]
    print(result)
    assert result["outcome"] == "notify"
    assert result["text"].strip()
    assert result["tokens"] > 0
