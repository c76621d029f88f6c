"""Which key a fleet writes with, and the change to another."""

from watchbill.errors import Refused
from watchbill.fleet.database import Database
from watchbill.fleet.keys import Keys, Unreadable
from watchbill.fleet.store import PAGE

KEY_IS_CURRENT = "EXISTS (SELECT FROM watchbill.version WHERE key_id = %(key)s FOR SHARE)"
"""For each statement that writes settings, so that none slips in under an old key behind a change."""

_BEHIND = f"""
SELECT id, name, key_id, sealed FROM watchbill.homes WHERE name > %(after)s AND key_id <> %(key)s
ORDER BY name LIMIT {PAGE}
"""
_REWRITE = f"""
UPDATE watchbill.homes SET key_id = %(key)s, sealed = %(sealed)s
WHERE id = %(id)s AND sealed = %(was)s AND {KEY_IS_CURRENT} RETURNING id
"""


def current_key(database: Database, keys: Keys) -> str:
    """A new fleet takes the first key that it is shown. From then on a wrong one is refused."""
    database.query("UPDATE watchbill.version SET key_id = %(key)s WHERE key_id IS NULL", key=keys.first)
    [(key,)] = database.query("SELECT key_id FROM watchbill.version")
    keys.require(key)
    return str(key)


def rekey(database: Database, keys: Keys, *, old_key_lost: bool = False) -> int:
    """Encrypts every home with the first key, and counts them. It may be cut off, and repeated."""
    if not old_key_lost:
        current_key(database, keys)
    database.query("UPDATE watchbill.version SET key_id = %(key)s", key=keys.first)
    done, after, unreadable = 0, "", []
    while rows := database.query(_BEHIND, after=after, key=keys.first):
        for id, name, key, was in rows:
            try:
                sealed = keys.encrypt(keys.first, id, keys.decrypt(key, id, was))
            except Unreadable:
                unreadable.append(name)
            else:
                done += len(database.query(_REWRITE, id=id, key=keys.first, sealed=sealed, was=was))
        after = rows[-1][1]
    if database.query("SELECT key_id FROM watchbill.version") != [(keys.first,)]:
        raise Refused("Another key was chosen meanwhile. Keep all keys, and run the command again.")
    if unreadable:
        raise Unreadable(
            f"These keys do not open {len(unreadable):,} of the homes: {', '.join(unreadable[:10])}. "
            "Add their key and run this again, or give each its --config and --secrets with `fleet update`."
        )
    return done
