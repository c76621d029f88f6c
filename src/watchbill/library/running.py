"""A home whose engine runs on the program's own event loop."""

import asyncio
from copy import deepcopy
from datetime import date
from typing import Any

from watchbill.library.arguments import plain
from watchbill.service.driver import Driver
from watchbill.service.operations import Operations
from watchbill.values import Json


class _CheckedOperations(Operations):
    async def _command(self, command: object, wait: bool = False) -> Json:
        return await super()._command(plain(command), wait)


class RunningHome:
    """The operations of the command line and the HTTP API, as coroutines. `Home.open` gives one.

    Each method is spelt out, so that a change to the service cannot change what is public.
    """

    def __init__(self, driver: Driver) -> None:
        self._driver, self._operations = driver, _CheckedOperations(driver)

    async def settle(self) -> None:
        """Returns once nothing is due or under way. A parked run counts as settled."""
        await self._driver.settle()

    async def forever(self) -> None:
        """Waits while the engine runs, and raises what stopped it, such as a StoreError."""
        await asyncio.shield(self._driver.loop)

    async def status(self) -> Json:
        """Routines, unfinished runs, approvals, waiting messages and problems."""
        return await self._operations.status()

    async def problems(self) -> list[Json]:
        """All that is wrong just now, oldest first."""
        return await self._operations.problems()

    async def close_problem(self, problem: str) -> Json:
        """Takes a problem off the list. It opens anew if it happens again."""
        return await self._operations.close_problem(problem)

    async def routines(self) -> list[Json]:
        """Every routine, with its state and next slot."""
        return await self._operations.routines()

    async def routine(self, routine: str) -> Json:
        """One routine."""
        return await self._operations.routine(routine)

    async def why(self, routine: str, at: str | None = None, key: str | None = None) -> Json:
        """Why a routine ran, skipped or waits: lately, or around the time `at`. `key` picks an instance."""
        return await self._operations.why(routine, at, key)

    async def instances(
        self,
        routine: str | None = None,
        key: str | None = None,
        search: str | None = None,
        condition: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[Json]:
        """Live and failed instances of workflows, oldest first. Without a `limit`, all."""
        return deepcopy(await self._operations.instances(routine, key, search, condition, offset, limit))

    async def events(
        self, routine: str | None = None, state: str | None = None, offset: int = 0, limit: int | None = None
    ) -> list[Json]:
        """Stored events that are unhandled, waiting or held, each with the reason. Without a `limit`, all."""
        return deepcopy(await self._operations.events(routine, state, offset, limit))

    async def runs(self, routine: str | None = None, limit: int = 20) -> list[Json]:
        """Unfinished runs, then finished ones, newest first, each with the status of its messages."""
        return await self._operations.runs(routine, limit)

    async def approvals(self) -> list[Json]:
        """All that waits for a person's decision."""
        return await self._operations.approvals()

    async def approval(self, ref: str) -> Json:
        """What waits at one ref."""
        return await self._operations.approval(ref)

    async def brief(self, day: str | date | None = None) -> Json:
        """Today's brief. With another `day` (tomorrow, a weekday or a date), its meetings and clashes."""
        return await self._operations.brief(f"{day:%Y-%m-%d}" if isinstance(day, date) else day)

    async def incidents(self, limit: int = 20) -> list[Json]:
        """Open incidents, then closed ones, newest first, each with what was done about it."""
        return await self._operations.incidents(limit)

    async def thread(self, thread: str) -> list[Json]:
        """A thread's lines, oldest first."""
        return await self._operations.thread(thread)

    async def next_wake(self) -> Json:
        """The next moment for which a sleeping host should be woken."""
        return await self._operations.next_wake()

    async def run(self, routine: str, wait: bool = False) -> Json:
        """Fires a routine now. With `wait`, the answer has its run's result."""
        return await self._operations.run(routine, wait)

    async def emit(self, event: str, data: Any = None, id: str | None = None, key: str | None = None) -> Json:
        """Raises an event, and says what became of it. One with an `id` counts once."""
        return await self._operations.emit(event, data, id, key)

    async def webhook(
        self, event: str, data: Any = None, id: str | None = None, key: str | None = None
    ) -> Json:
        """Like `emit`, for a caller outside the home: the runs that it starts are confined."""
        return await self._operations.webhook(event, data, id, key)

    async def replay(self, *ids: str, routine: str | None = None) -> Json:
        """Tries unhandled events again: those with these ids, or all of a `routine`."""
        return await self._operations.replay(list(ids), routine)

    async def drop(self, *ids: str, routine: str | None = None) -> Json:
        """Gives up stored events: those with these ids, or all unhandled ones of a `routine`."""
        return await self._operations.drop(list(ids), routine)

    async def stop(self, target: str, key: str | None = None) -> Json:
        """Stops a run or an instance, or all of a routine's. With a `key`, only that instance of it."""
        return await self._operations.stop(target, key)

    async def retry(self, routine: str, key: str, wait: bool = False) -> Json:
        """Has a failed instance go on from its state, with its data. `key` may be its id."""
        return await self._operations.retry(routine, key, wait)

    async def goto(self, routine: str, key: str, state: str, wait: bool = False) -> Json:
        """Moves a live, stranded or failed instance to a state. `key` may be its id."""
        return await self._operations.goto(routine, key, state, wait)

    async def pause(self, routine: str) -> Json:
        """Pauses a routine. A run under way finishes."""
        return await self._operations.pause(routine)

    async def resume(self, routine: str) -> Json:
        """Resumes a routine from its next slot."""
        return await self._operations.resume(routine)

    async def approve(self, ref: str, wait: bool = False) -> Json:
        """Lets a parked call go ahead."""
        return await self._operations.approve(ref, wait)

    async def deny(self, ref: str, text: str = "", wait: bool = False) -> Json:
        """Refuses a parked call or question. The run goes on without it."""
        return await self._operations.deny(ref, text, wait)

    async def answer(self, ref: str, text: str, wait: bool = False) -> Json:
        """Answers a parked question."""
        return await self._operations.answer(ref, text, wait)

    async def ask(self, bot: str, text: str, wait: bool = True) -> Json:
        """Says something to a bot. With `wait`, the answer has its reply."""
        return await self._operations.ask(bot, text, wait)

    async def busy(self, bot: str, duration: str) -> Json:
        """Marks a bot as busy for a while. "0s" ends that."""
        return await self._operations.busy(bot, duration)

    async def visit(self, zone: str | None = None) -> Json:
        """Notes that the owner is here, and in which zone. The answer says whether to show the brief."""
        return await self._operations.visit(zone)

    async def dismiss(self, item: str) -> Json:
        """Takes a conversation off the brief, and leans against its sender."""
        return await self._operations.dismiss(item)

    async def done(self, item: str) -> Json:
        """Takes a conversation off the brief, until a new mail reopens it."""
        return await self._operations.done(item)

    async def snooze(self, item: str, until: str) -> Json:
        """Hides a conversation for a span, or until a time."""
        return await self._operations.snooze(item, until)

    async def undo(self, item: str | None = None) -> Json:
        """Brings back a conversation that is snoozed, done or dismissed. Without an `item`, the latest."""
        return await self._operations.undo(item)

    async def draft(self, item: str, wait: bool = False) -> Json:
        """Has a reply or a follow-up drafted for a conversation in the brief."""
        return await self._operations.draft(item, wait)

    async def create_routine(self, routine: str, keys: Json) -> Json:
        """Creates a routine that lives in the store. `keys` are those of `[routines.*]`."""
        return await self._operations.create_routine(routine, keys)

    async def change_routine(self, routine: str, keys: Json) -> Json:
        """Changes keys of a routine that lives in the store. A null removes a key."""
        return await self._operations.change_routine(routine, keys)

    async def delete_routine(self, routine: str) -> Json:
        """Deletes a routine that lives in the store."""
        return await self._operations.delete_routine(routine)

    async def assign(self, routine: str, bot: str) -> Json:
        """Puts a routine on another bot, once it has no unfinished run."""
        return await self._operations.assign(routine, bot)

    async def prune(self) -> Json:
        """Drops the state that no routine, source or bot owns any more."""
        return await self._operations.prune()
