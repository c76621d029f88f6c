"""Brings the database to this version's schema."""

from importlib.resources import files

from watchbill.errors import StoreError
from watchbill.fleet.database import Database
from watchbill.fleet.keys import Keys
from watchbill.fleet.store import PAGE

SCHEMA_VERSION = 2

_VERSION = "SELECT number FROM watchbill.version"
_ADD_COLUMNS = """
ALTER TABLE watchbill.version ADD key_id text, ADD patrolled timestamptz;
ALTER TABLE watchbill.homes ADD key_id text, ADD sealed bytea
"""
_DROP_PLAIN_TEXT = """
ALTER TABLE watchbill.homes DROP settings, ALTER key_id SET NOT NULL, ALTER sealed SET NOT NULL;
CLUSTER watchbill.homes USING homes_pkey
"""
"""A dropped column stays in the table's files until they are written anew, which CLUSTER does."""


def prepare(database: Database) -> None:
    if not database.query("SELECT FROM pg_tables WHERE (schemaname, tablename) = ('watchbill', 'version')"):
        database.query(files("watchbill.fleet").joinpath("schema.sql").read_text(encoding="utf-8"))
    [(version,)] = database.query(_VERSION)
    if version > SCHEMA_VERSION:
        raise StoreError(
            f"The database has schema {version}, and this version reads {SCHEMA_VERSION}. Upgrade Watchbill."
        )
    if version == 1:
        _encrypt_settings(database, Keys())


def _encrypt_settings(database: Database, keys: Keys) -> None:
    with database.transaction() as cursor:
        cursor.execute("LOCK watchbill.version, watchbill.homes")
        if cursor.execute(_VERSION).fetchall() != [(1,)]:
            return  # Another process has just done it.
        cursor.execute(_ADD_COLUMNS)
        with cursor.connection.cursor("plain") as plain:
            plain.execute("SELECT id, settings FROM watchbill.homes")
            while rows := plain.fetchmany(PAGE):
                cursor.executemany(
                    "UPDATE watchbill.homes SET key_id = %s, sealed = %s WHERE id = %s",
                    [(keys.first, keys.encrypt(keys.first, id, text), id) for id, text in rows],
                )
        cursor.execute(_DROP_PLAIN_TEXT)
        cursor.execute("UPDATE watchbill.version SET number = 2, key_id = %s", [keys.first])
