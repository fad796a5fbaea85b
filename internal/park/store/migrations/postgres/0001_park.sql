-- The tables are those of ../sqlite, which says what they are for. Text that is
-- compared has the collation "C", so that both engines give one order.

-- +goose Up
CREATE TABLE rides (
  digest text PRIMARY KEY,
  source bytea NOT NULL
);

CREATE TABLE public_keys (
  id         text PRIMARY KEY,
  public_key bytea NOT NULL
);

CREATE TABLE runs (
  number      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  id          text COLLATE "C" NOT NULL UNIQUE,
  public_id   text NOT NULL,
  created_at  text COLLATE "C" NOT NULL,
  mode        text NOT NULL,
  agent_type  text NOT NULL,
  agent_id    text NOT NULL,
  agent_url   text NOT NULL,
  ride_id     text NOT NULL,
  ride_digest text NOT NULL,
  seed        bigint NOT NULL,
  seed_source text NOT NULL
);

CREATE INDEX runs_by_age ON runs (created_at, number);

CREATE TABLE entries (
  run       bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
  n         integer NOT NULL,
  stored_at bigint NOT NULL,
  bytes     integer NOT NULL,
  retry     bytea,
  ending    bytea,
  step      bytea,
  PRIMARY KEY (run, n)
);

-- The size of all runs is the sum of these rows. Each connection adds to a row
-- of its own, or nearly, so that writers do not queue for one.
CREATE TABLE tally (
  share integer PRIMARY KEY,
  bytes bigint NOT NULL
) WITH (fillfactor = 20);

-- +goose StatementBegin
CREATE FUNCTION keep_tally() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  size bigint := 400;
BEGIN
  IF TG_TABLE_NAME = 'entries' THEN
    size := coalesce(NEW.bytes, OLD.bytes);
  END IF;
  INSERT INTO tally VALUES (pg_backend_pid() % 1021, CASE TG_OP WHEN 'DELETE' THEN -size ELSE size END)
    ON CONFLICT (share) DO UPDATE SET bytes = tally.bytes + excluded.bytes;
  RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER keep_tally AFTER INSERT OR DELETE ON runs FOR EACH ROW EXECUTE FUNCTION keep_tally();
CREATE TRIGGER keep_tally AFTER INSERT OR DELETE ON entries FOR EACH ROW EXECUTE FUNCTION keep_tally();

CREATE TABLE erased (run_id text PRIMARY KEY);

CREATE TABLE ledger (
  seq               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  event_id          text NOT NULL,
  run_id            text COLLATE "C" NOT NULL UNIQUE,
  completed_at      text NOT NULL,
  ride_id           text NOT NULL,
  ride_version      text NOT NULL,
  completion_status text NOT NULL,
  result_status     text NOT NULL,
  environment       text NOT NULL
);

-- +goose StatementBegin
CREATE FUNCTION keep_ledger() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'the ledger is append-only';
END
$$;
-- +goose StatementEnd

CREATE TRIGGER keep_ledger BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger FOR EACH STATEMENT EXECUTE FUNCTION keep_ledger();

CREATE TABLE publications (
  run_id          text COLLATE "C" PRIMARY KEY,
  public_id       text COLLATE "C" NOT NULL,
  summary         bytea NOT NULL,
  consent_version text,
  consent_granted boolean,
  consent_at      text COLLATE "C",
  listed_at       text COLLATE "C"
);

CREATE INDEX listed_in_order ON publications (listed_at, public_id) WHERE listed_at IS NOT NULL;
CREATE INDEX listed_by_id ON publications (public_id) WHERE listed_at IS NOT NULL;

CREATE TABLE events (
  seq    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  run_id text COLLATE "C" NOT NULL,
  type   text NOT NULL,
  at     text NOT NULL,
  UNIQUE (run_id, type)
);

CREATE TABLE probe (filler bytea);

INSERT INTO probe VALUES (NULL);
