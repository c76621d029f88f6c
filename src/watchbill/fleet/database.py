"""A bounded pool of connections to PostgreSQL.

Every change is one statement, so a worker that is suspended never holds a lock that its successor needs.
Nothing is kept in a session, since a pooler may hand each statement to another.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from watchbill.errors import InputError, StoreError

VARIABLE = "WATCHBILL_POSTGRES"
CONNECT_SECONDS = 5
RETRY_SECONDS = 0.5
_DEFAULTS = {"connect_timeout": CONNECT_SECONDS, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
_ALWAYS = {"autocommit": True, "client_encoding": "UTF8", "prepare_threshold": None}

Row = tuple[Any, ...]
KeepTrying = Callable[[], bool]
"""Asked after each failed try: whether to go on waiting for a server that is down."""


class Unreachable(StoreError):
    def __init__(self) -> None:
        super().__init__(f'PostgreSQL cannot be used. To see why, try `psql "${VARIABLE}"`.')


class Database:
    def __init__(self, connections: int = 1) -> None:
        # libpq's messages quote parts of the address, which may be parts of a password. None is passed on.
        logging.getLogger("psycopg").setLevel(logging.ERROR)
        address = os.environ.get(VARIABLE, "").strip()
        try:
            settings = conninfo_to_dict(address)
        except psycopg.Error:
            settings = {}
        if not settings:
            raise InputError(f"Set ${VARIABLE} to the fleet's database, like postgresql://user@host/name.")
        self._pool = ConnectionPool(
            kwargs={**_DEFAULTS, **settings, **_ALWAYS},
            min_size=1,
            max_size=connections,
            timeout=CONNECT_SECONDS,
            # The pool's own waits double without a cap, so it would be slow to see the end of a long outage.
            reconnect_timeout=2,
            open=True,
        )

    def query(
        self, statement: str, keep_trying: KeepTrying = lambda: False, /, **values: object
    ) -> list[Row]:
        """If it keeps trying it may run twice, as a connection can break after the statement took effect."""
        while True:
            try:
                with self._connection() as connection:
                    cursor = connection.execute(statement, values or None)
                    return cursor.fetchall() if cursor.description is not None else []
            except Unreachable:
                if not keep_trying():
                    raise
                time.sleep(RETRY_SECONDS)

    @contextmanager
    def transaction(self) -> Iterator[psycopg.Cursor[Row]]:
        """Only for a change of the schema."""
        with self._connection() as connection, connection.transaction():
            yield connection.cursor()

    @contextmanager
    def _connection(self) -> Iterator[psycopg.Connection[Row]]:
        try:
            with self._pool.connection() as connection:
                yield connection
        except psycopg.OperationalError:
            raise Unreachable from None
        except psycopg.Error as error:
            raise StoreError(
                f"PostgreSQL refused a statement: {type(error).__name__}. See its log."
            ) from None

    def close(self) -> None:
        self._pool.close(timeout=0)
