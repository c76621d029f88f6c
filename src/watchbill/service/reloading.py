"""Follows the config's files while the service runs. A bad config leaves the last good one in force."""

import asyncio
import contextlib
import logging
from pathlib import Path

from watchbill.adapters.threads import in_thread
from watchbill.config.checks import chart_warnings
from watchbill.config.home import Config
from watchbill.config.loading import load_config, read_toml
from watchbill.engine.inputs import ConfigRefused
from watchbill.errors import ConfigError, WatchbillError
from watchbill.service.driver import Driver
from watchbill.service.partial_saves import content_of, is_open_for_writing

log = logging.getLogger("watchbill")

POLL_SECONDS = 1.0
DOUBTFUL_POLLS = 10
"""How long a file that looks half written is given, before it is refused or taken as it is."""

Stamps = dict[Path, tuple[int, ...] | None]


def watched_files(config: Config) -> list[Path]:
    """Every file that loading the config would read now, even if that would fail."""
    if not config.file:
        return []
    files = [Path(config.file)]
    with contextlib.suppress(WatchbillError, AttributeError):
        named = (routine.get("workflow") for routine in read_toml(files[0]).get("routines", {}).values())
        files += [config.folder / Path(name.strip()).expanduser() for name in named if name]
    return files


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _log_warnings(config: Config) -> None:
    for key, problem, fix in chart_warnings(config):
        log.warning("chart_warning", extra={"fields": {"cause": f"{key}: {problem} {fix}"}})


class Reloader:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._listens_on = self._config.service.host, self._config.service.port
        self._files = watched_files(self._config)
        self._seen = self._stamps()
        self._tried: Stamps | None = None
        """None at first, since a file may have changed between its loading and now."""
        self._in_force = {path: content_of(path) for path in self._files}
        self._unchanged_polls = 0
        self._asked = asyncio.Event()
        self.problem = ""
        """Why the files are not in force, if they are not."""

    @property
    def _config(self) -> Config:
        return self._driver.engine.view.file_config

    def _stamps(self) -> Stamps:
        return {path: _stamp(path) for path in self._files}

    def ask(self) -> None:
        self._asked.set()

    async def watch(self) -> None:
        _log_warnings(self._config)
        while self._config.file:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._asked.wait()
            await self.poll()

    async def poll(self) -> None:
        """A change counts once it has held for a poll: a half-saved file may be valid, and lack routines."""
        asked, before, self._seen = self._asked.is_set(), self._seen, self._stamps()
        self._asked.clear()
        self._unchanged_polls = self._unchanged_polls + 1 if before == self._seen else 0
        if asked or (self._unchanged_polls and self._seen != self._tried):
            try:
                await self._reload(asked=asked)
            except Exception as error:
                known = isinstance(error, WatchbillError)
                cause = str(error) if known else f"Loading it raised {type(error).__name__}."
                self._tried = self._seen
                await self._refuse(cause, None if known else error)

    async def _reload(self, *, asked: bool) -> None:
        self._files = await in_thread(watched_files, self._config)
        self._seen = {path: self._seen.get(path) or _stamp(path) for path in self._files}
        contents = await in_thread(lambda: {path: content_of(path) for path in self._files})
        if not asked and await self._still_being_saved(contents):
            return
        file = Path(self._config.file)
        config = await in_thread(load_config, file)
        if contents[file] == b"" and config != self._config:
            raise ConfigError(
                "", "it is empty. To run with nothing declared, put a comment in it.", str(file)
            )
        if self._stamps() != self._seen:
            return
        if asked or self.problem or self._tried is not None or config != self._config:
            warned = list(chart_warnings(self._config))
            await self._driver.reload(config)
            log.info("config_reloaded", extra={"fields": {"file": config.file}})
            if list(chart_warnings(config)) != warned:
                _log_warnings(config)
        self.problem, self._tried, self._in_force = "", self._seen, contents
        if (config.service.host, config.service.port) != self._listens_on:
            log.warning("restart_needed", extra={"fields": {"cause": "The host or the port has changed."}})

    async def _still_being_saved(self, contents: dict[Path, bytes | None]) -> bool:
        patient = self._unchanged_polls < DOUBTFUL_POLLS
        for path, content in contents.items():
            if content == (before := self._in_force.get(path)):
                continue
            if patient and before and before.startswith(content or b""):  # Gone, empty or cut short.
                return True
            if await in_thread(is_open_for_writing, path):
                if not patient:
                    await self._refuse(f"{path}: a program is still writing it. End that, or send SIGHUP.")
                return True
        return False

    async def _refuse(self, cause: str, error: Exception | None = None) -> None:
        if cause != self.problem:
            self.problem = cause
            await self._driver.command(ConfigRefused(cause))
            log.error("config_rejected", extra={"fields": {"cause": cause}}, exc_info=error)
