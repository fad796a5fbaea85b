-- +goose Up
CREATE TABLE tours (
  id        text COLLATE "C" PRIMARY KEY,
  public_id text NOT NULL,
  page_key  text NOT NULL UNIQUE,
  ridden    integer NOT NULL,
  finished  boolean NOT NULL,
  record    bytea NOT NULL
);

ALTER TABLE runs ADD COLUMN tour_id text COLLATE "C";

CREATE INDEX runs_by_tour ON runs (tour_id, created_at) WHERE tour_id IS NOT NULL;

ALTER TABLE publications ADD COLUMN tour text NOT NULL DEFAULT '', ADD COLUMN placed_at text COLLATE "C";

UPDATE publications SET placed_at = consent_at WHERE consent_at IS NOT NULL;

CREATE INDEX placed_by_id ON publications (public_id) WHERE placed_at IS NOT NULL;
