package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/a2apark/a2apark/internal/setting"
)

const (
	// postgresConnections is the size of the pool, unless the URL has pool_max_conns.
	postgresConnections = 16
	// migrationLock is the advisory lock of whoever migrates: "a2apark" in ASCII.
	migrationLock       = 0x6132617061726b
	foreignKeyViolation = "23503"
)

// CheckPostgresURL refuses a URL that no server could make good. Its error
// quotes nothing of the URL, which can hold a password.
func CheckPostgresURL(url string) error {
	_, err := postgresConfig(url)
	return err
}

func postgresConfig(url string) (*pgxpool.Config, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, setting.Errorf("the database's URL must begin with postgres://; for SQLite, name a folder with %s", setting.Name("data"))
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("the database's URL cannot be read: check its port, its parameters and the files that they name, and percent-encode any @, /, # or % in its password")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = postgresConnections
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "a2apark"
	}
	// A pooler in transaction mode gives each transaction another session, in which a named statement is unknown.
	if !strings.Contains(url, "default_query_exec_mode=") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return config, nil
}

// OpenPostgres opens the database at url, and creates or migrates its tables if
// need be. Any number of processes may do so at once.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	store := &Store{reader: stdlib.OpenDBFromPool(pool), engine: postgres{pool}}
	if err := migratePostgres(ctx, config.ConnConfig, store.reader); err != nil {
		return nil, errors.Join(fmt.Errorf("open the PostgreSQL database: %w", err), store.Close())
	}
	return store, nil
}

// migratePostgres does not use goose's lock, which leaves out the making of its
// own table, and is tried only every few seconds.
func migratePostgres(ctx context.Context, config *pgx.ConnConfig, db *sql.DB) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
		return migrate(ctx, db, goose.DialectPostgres, "postgres")
	})
}

// Redact returns the cause of a PostgreSQL store's error in words that name no
// host and no user.
func Redact(err error) string {
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case errors.Is(err, ErrNewer):
		return ErrNewer.Error()
	case errors.Is(err, errReadOnly):
		return errReadOnly.Error()
	case refused && connecting:
		return "PostgreSQL refuses connections (SQLSTATE " + refusal.Code + ")"
	case refused:
		return "PostgreSQL says: " + refusal.Message
	}
	return "PostgreSQL cannot be reached"
}

var errReadOnly = errors.New("PostgreSQL is read-only")

// syncThisCommit puts a step on disk before it is acknowledged, whatever the server's
// default. It is said in each transaction, since a pooler keeps no session's settings.
const syncThisCommit = `SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

type postgres struct{ pool *pgxpool.Pool }

// write waits for the outcome even if ctx ends, since giving up costs a connection.
func (e postgres) write(ctx context.Context, statements ...statement) error {
	if len(statements) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
	defer cancel()
	conn, err := e.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	// A batch is one transaction and one round trip. It takes a second only where
	// the first statement decides whether the others count.
	explicit := len(statements) > 1 && statements[0].errIfUnchanged != nil
	batch := &pgx.Batch{}
	if explicit {
		batch.Queue(`BEGIN`)
	}
	batch.Queue(syncThisCommit)
	for _, s := range statements {
		batch.Queue(s.sql, s.args...)
	}
	results := conn.SendBatch(ctx, batch)
	if explicit {
		_, err = results.Exec()
	}
	if err == nil {
		_, err = results.Exec()
	}
	for i := 0; err == nil && i < len(statements); i++ {
		err = outcome(statements[i], results)
	}
	if closing := results.Close(); err == nil {
		err = closing
	}
	if explicit && err == nil {
		_, err = conn.Exec(ctx, `COMMIT`)
	} else if explicit {
		// If this fails, the pool drops the connection, and the transaction with it.
		_, _ = conn.Exec(ctx, `ROLLBACK`)
	}
	return err
}

func outcome(s statement, results pgx.BatchResults) error {
	tag, err := results.Exec()
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil && tag.RowsAffected() == 0:
		return s.errIfUnchanged
	case refused && refusal.Code == foreignKeyViolation && s.errIfUnchanged != nil:
		return s.errIfUnchanged // the run was deleted under the statement
	case refused:
		return s.explain(err)
	}
	return err
}

func (e postgres) inspect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var readOnly string
	err := e.pool.QueryRow(ctx, `SELECT current_setting('transaction_read_only')`).Scan(&readOnly)
	if readOnly == "on" {
		err = errReadOnly
	}
	if err != nil {
		// After a restart or a failover the other connections are as bad as this one.
		e.pool.Reset()
	}
	return err
}

// count has nothing to do, since triggers keep the tally.
func (postgres) count(context.Context) error { return nil }

// scrub can only hasten what autovacuum would do.
func (e postgres) scrub(ctx context.Context) error {
	_, err := e.pool.Exec(ctx, `VACUUM entries`)
	return err
}

func (e postgres) close() error {
	e.pool.Close()
	return nil
}
