"""Behind a real PgBouncer in transaction mode, each statement may get another session."""

import pytest

from tests.support.cli import eventually

pytestmark = pytest.mark.fleet


@pytest.fixture(scope="module")
def database(postgres):
    with postgres.behind_pgbouncer(postgres.url) as pooled, postgres.database(pooled) as opened:
        yield opened


def test_homes_that_wake_together_run_each_slot_and_command_once(host, outside, threads):
    homes = [host() for _ in range(4)]

    def live(home):
        for _ in range(4):
            home.clock.now = home.wake()

    answers = [home.send("run", routine="job") for home in homes]
    list(threads.map(live, homes))
    assert all(answer.result(30) for answer in answers)
    assert [home.outcomes() for home in homes] == [["notify"] * 4] * 4
    assert len({message.key for message in outside.messages}) == len(outside.messages) == 16


def test_a_run_waits_out_an_outage_of_the_server_behind_it(host, outside, postgres):
    home, outside.on_prompt = host(), lambda *_: postgres.crash()
    waking = home.begin_first_slot()
    eventually(lambda: postgres.process.poll() is not None)
    postgres.start()
    waking.result(60)
    assert (len(outside.prompts), len(outside.messages)) == (1, 1)
