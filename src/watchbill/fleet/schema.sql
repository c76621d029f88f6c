-- JSON is kept as ASCII text, since jsonb refuses NUL and half a surrogate pair, and reorders keys.
SELECT pg_advisory_xact_lock(hashtext('watchbill'));
CREATE SCHEMA IF NOT EXISTS watchbill;

CREATE TABLE IF NOT EXISTS watchbill.version AS SELECT 2 AS number,
    NULL::text AS key_id,  -- of the key that settings are written with
    NULL::timestamptz AS patrolled;

CREATE TABLE IF NOT EXISTS watchbill.homes (
    id uuid PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE,
    key_id text NOT NULL,  -- of the key that opens the settings
    sealed bytea NOT NULL,  -- the settings, encrypted
    trusted boolean NOT NULL DEFAULT false,  -- as in the settings, for listing
    revision bigint NOT NULL DEFAULT 1,  -- of the settings
    format integer NOT NULL,  -- of the documents
    tick bigint NOT NULL DEFAULT 0,
    holder uuid,  -- the one wake that may write
    held_until timestamptz,
    swept timestamptz NOT NULL DEFAULT now(),
    next_wake timestamptz DEFAULT now(),
    trouble text
) WITH (fillfactor = 70);

CREATE TABLE IF NOT EXISTS watchbill.documents (
    home uuid REFERENCES watchbill.homes ON DELETE CASCADE,
    digest text COLLATE "C",  -- of the key, which may be too long for an index
    key text NOT NULL,
    tick bigint NOT NULL,  -- with place: when it was first stored
    place integer NOT NULL,
    body text NOT NULL,
    PRIMARY KEY (home, digest)
);

CREATE TABLE IF NOT EXISTS watchbill.lines (
    home uuid REFERENCES watchbill.homes ON DELETE CASCADE,
    log text COLLATE "C",  -- journal, history, or thread/ID
    tick bigint,
    place integer,
    at timestamptz NOT NULL,
    routine text,
    run text,
    body text NOT NULL,
    PRIMARY KEY (home, log, tick, place)
);

CREATE TABLE IF NOT EXISTS watchbill.commands (
    id uuid PRIMARY KEY,
    home uuid NOT NULL REFERENCES watchbill.homes ON DELETE CASCADE,
    place bigint GENERATED ALWAYS AS IDENTITY,
    state text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'taken', 'applied', 'answered', 'cut-off')),
    expires timestamptz NOT NULL,
    request text NOT NULL,
    answer text
);
CREATE INDEX IF NOT EXISTS commands_by_home ON watchbill.commands (home);
