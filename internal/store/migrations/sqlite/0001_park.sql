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

-- The unique pair is what lines up the acts on one run. A run has finished if
-- its last entry has an ending.
CREATE TABLE entries (
  run    INTEGER NOT NULL,
  n      INTEGER NOT NULL,
  retry  BLOB,
  ending BLOB,
  step   BLOB,
  UNIQUE (run, n)
) STRICT;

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
  run_id TEXT NOT NULL,
  type   TEXT NOT NULL,
  at     TEXT NOT NULL,
  PRIMARY KEY (run_id, type)
) STRICT;
