-- +goose Up
-- 0 in a ride of engine 1, which has no levels.
ALTER TABLE runs ADD COLUMN level integer NOT NULL DEFAULT 0;
