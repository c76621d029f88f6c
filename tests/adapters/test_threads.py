import asyncio
import threading

import pytest

from tests.support.cli import eventually
from watchbill.adapters import threads
from watchbill.adapters.threads import in_thread
from watchbill.values import Failure


@pytest.fixture(autouse=True)
def fresh_pool(monkeypatch):
    monkeypatch.setattr(threads, "_threads", threads._DaemonThreads())
    monkeypatch.setattr(threads, "_hung", threads._Hung())


@pytest.fixture
def freed():
    yield (event := threading.Event())
    event.set()


async def abandon(work, freed):
    started = threading.Event()
    call = asyncio.create_task(in_thread(lambda: (started.set(), freed.wait()), work=work))
    await asyncio.to_thread(started.wait, 30)
    call.cancel()
    await asyncio.wait([call])


def test_an_idle_thread_ends_and_later_jobs_get_a_new_one(monkeypatch):
    monkeypatch.setattr(threads, "IDLE_THREAD_SECONDS", 0.01)
    first = asyncio.run(in_thread(threading.current_thread))
    first.join(30)
    assert not first.is_alive()
    assert asyncio.run(in_thread(threading.current_thread)) is not first


def test_work_that_keeps_hanging_is_refused_until_it_returns_and_other_work_goes_on(freed):
    for _ in range(threads.MAX_HUNG_EACH):
        asyncio.run(abandon("stuck", freed))
    with pytest.raises(Failure, match="still hang"):
        asyncio.run(in_thread(int, work="stuck"))
    assert asyncio.run(in_thread(int, work="other")) == 0
    freed.set()
    eventually(lambda: not threads._hung._counts)
    assert asyncio.run(in_thread(int, work="stuck")) == 0


def test_once_many_threads_hang_each_work_may_leave_only_one(monkeypatch, freed):
    monkeypatch.setattr(threads, "MAX_HUNG", 2)
    for work in "ab":
        asyncio.run(abandon(work, freed))
    with pytest.raises(Failure, match="still hang"):
        asyncio.run(in_thread(int, work="a"))
    assert asyncio.run(in_thread(int, work="c")) == 0


def test_jobs_wait_their_turn_when_the_system_gives_no_more_threads(monkeypatch, freed):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    async def crowd():
        await in_thread(int)
        monkeypatch.setattr(threading.Thread, "start", refuse)
        jobs = asyncio.gather(*(in_thread(freed.wait) for _ in range(20)))
        await asyncio.sleep(0)
        freed.set()
        return await jobs

    assert asyncio.run(crowd()) == [True] * 20
