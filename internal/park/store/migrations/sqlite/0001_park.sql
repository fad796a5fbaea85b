-- +goose Up
CREATE TABLE rides (
  digest TEXT PRIMARY KEY,
  source BLOB NOT NULL
) STRICT;

CREATE TABLE public_keys (
  id         TEXT PRIMARY KEY,
  public_key BLOB NOT NULL
) STRICT;

-- Run ids and run numbers both grow with time, so a commit touches few pages.
CREATE TABLE runs (
  number      INTEGER PRIMARY KEY,
  id          TEXT NOT NULL UNIQUE,
  public_id   TEXT NOT NULL,
  created_at  TEXT NOT NULL,
  mode        TEXT NOT NULL,
  agent_type  TEXT NOT NULL,
  agent_id    TEXT NOT NULL,
  agent_url   TEXT NOT NULL,
  ride_id     TEXT NOT NULL,
  ride_digest TEXT NOT NULL,
  seed        INTEGER NOT NULL,
  seed_source TEXT NOT NULL
) STRICT;

CREATE INDEX runs_by_age ON runs (created_at);

-- The unique pair is what lines up the acts on one run. A run has finished if
-- its last entry has an ending. stored_at is in Unix seconds.
CREATE TABLE entries (
  place     INTEGER PRIMARY KEY,
  run       INTEGER NOT NULL,
  n         INTEGER NOT NULL,
  stored_at INTEGER NOT NULL,
  bytes     INTEGER NOT NULL,
  retry     BLOB,
  ending    BLOB,
  step      BLOB,
  UNIQUE (run, n)
) STRICT;

-- The size of the runs up to last_run, at 400 bytes each, and of the entries up
-- to last_entry. Later ones are counted in batches, so a step pays nothing for it.
CREATE TABLE tally (
  bytes      INTEGER NOT NULL,
  last_run   INTEGER NOT NULL,
  last_entry INTEGER NOT NULL
) STRICT;

INSERT INTO tally VALUES (0, 0, 0);

-- SQLite gives out a deleted highest key again, so the marks move back with it.
-- +goose StatementBegin
CREATE TRIGGER run_leaves AFTER DELETE ON runs
BEGIN
  UPDATE tally SET bytes = bytes - iif(OLD.number <= last_run, 400, 0)
    - (SELECT coalesce(sum(entries.bytes), 0) FROM entries WHERE run = OLD.number AND +place <= last_entry);
  DELETE FROM entries WHERE run = OLD.number;
  UPDATE tally SET
    last_run = min(last_run, coalesce((SELECT max(number) FROM runs), 0)),
    last_entry = min(last_entry, coalesce((SELECT max(place) FROM entries), 0));
END;
-- +goose StatementEnd

-- No import brings these runs back.
CREATE TABLE erased (run_id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE ledger (
  seq               INTEGER PRIMARY KEY,
  event_id          TEXT NOT NULL,
  run_id            TEXT NOT NULL UNIQUE,
  completed_at      TEXT NOT NULL,
  ride_id           TEXT NOT NULL,
  ride_version      TEXT NOT NULL,
  completion_status TEXT NOT NULL,
  result_status     TEXT NOT NULL,
  environment       TEXT NOT NULL
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER ledger_is_never_changed BEFORE UPDATE ON ledger
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER ledger_is_never_cut BEFORE DELETE ON ledger
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
-- +goose StatementEnd

-- How far the ledger file is known to have followed the table.
CREATE TABLE ledger_cursor (
  seq  INTEGER NOT NULL,
  size INTEGER NOT NULL,
  tail BLOB
) STRICT;

INSERT INTO ledger_cursor VALUES (0, 0, NULL);

-- listed_at is set only while the summary is public.
CREATE TABLE publications (
  run_id          TEXT PRIMARY KEY,
  public_id       TEXT NOT NULL,
  summary         BLOB NOT NULL,
  consent_version TEXT,
  consent_granted INTEGER,
  consent_at      TEXT,
  listed_at       TEXT
) STRICT, WITHOUT ROWID;

CREATE INDEX listed_in_order ON publications (listed_at, public_id) WHERE listed_at IS NOT NULL;
CREATE INDEX listed_by_id ON publications (public_id) WHERE listed_at IS NOT NULL;

CREATE TABLE events (
  seq    INTEGER PRIMARY KEY,
  run_id TEXT NOT NULL,
  type   TEXT NOT NULL,
  at     TEXT NOT NULL,
  UNIQUE (run_id, type)
) STRICT;

-- A health check writes here.
CREATE TABLE probe (filler BLOB) STRICT;

INSERT INTO probe VALUES (NULL);
