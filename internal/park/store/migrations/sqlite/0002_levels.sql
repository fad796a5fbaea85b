-- From this format on, an entry of engine 1 holds only its time and action: see
-- run.Entry. Earlier entries stay as they are.

-- +goose Up
-- 0 in a ride of engine 1, which has no levels.
ALTER TABLE runs ADD COLUMN level INTEGER NOT NULL DEFAULT 0;
