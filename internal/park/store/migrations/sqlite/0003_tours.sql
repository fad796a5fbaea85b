-- +goose Up
-- record is a tour.Record. ridden counts its results, and is what lines up the
-- requests to move on. A finished tour is kept for good, like a summary.
CREATE TABLE tours (
  id        TEXT PRIMARY KEY,
  public_id TEXT NOT NULL,
  page_key  TEXT NOT NULL UNIQUE,
  ridden    INTEGER NOT NULL,
  finished  INTEGER NOT NULL,
  record    BLOB NOT NULL
) STRICT;

ALTER TABLE runs ADD COLUMN tour_id TEXT;

CREATE INDEX runs_by_tour ON runs (tour_id, created_at) WHERE tour_id IS NOT NULL;

-- In a tour's publication, run_id is the tour's id and tour is its kind.
ALTER TABLE publications ADD COLUMN tour TEXT NOT NULL DEFAULT '';

-- placed_at is the latest listed_at. It outlasts a withdrawal, so that the next
-- page can still begin after this summary.
ALTER TABLE publications ADD COLUMN placed_at TEXT;

UPDATE publications SET placed_at = consent_at WHERE consent_at IS NOT NULL;

CREATE INDEX placed_by_id ON publications (public_id) WHERE placed_at IS NOT NULL;
