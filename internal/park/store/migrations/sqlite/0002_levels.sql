-- +goose Up
-- 0 in a ride of engine 1, which has no levels.
ALTER TABLE runs ADD COLUMN level INTEGER NOT NULL DEFAULT 0;
