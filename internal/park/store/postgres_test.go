package store

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/store/pgtest"
	"github.com/a2apark/a2apark/internal/run"
)

func TestBadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{"mysql://u:hunter2@db/park", "postgres://u:hunter2#@db:x/park", "postgres://u:hunter2@db/park?sslmode=maybe"} {
		if err := CheckPostgresURL(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestCommitsAreSyncedWhateverTheServerPrefers(t *testing.T) {
	s, err := OpenPostgres(t.Context(), withOption(t, pgtest.Database(t), "synchronous_commit", "off"))
	must.OK(t, err)
	defer s.Close()
	must.OK(t, s.engine.write(t.Context(), statement{sql: `UPDATE probe SET filler = convert_to(current_setting('synchronous_commit'), 'UTF8')`}))
	var setting string
	must.OK(t, s.one(t.Context(), `SELECT filler FROM probe`, nil, &setting))
	same(t, setting, "on")
}

func TestCheckNoticesAReadOnlyServer(t *testing.T) {
	address := pgtest.Database(t)
	s, err := OpenPostgres(t.Context(), address)
	must.OK(t, err)
	must.OK(t, s.Close())
	s, err = OpenPostgres(t.Context(), withOption(t, address, "default_transaction_read_only", "on"))
	must.OK(t, err)
	defer s.Close()
	if err := s.Check(t.Context()); err == nil || !strings.Contains(Redact(err), "read-only") {
		t.Fatalf("got %v", err)
	}
}

func withOption(t *testing.T, address, name, value string) string {
	parsed, err := url.Parse(address)
	must.OK(t, err)
	query := parsed.Query()
	query.Set(name, value)
	parsed.RawQuery = query.Encode()
	return parsed.String()
}

func TestRunsAreStoredThroughAPoolerInTransactionMode(t *testing.T) {
	s, err := OpenPostgres(t.Context(), pgtest.BehindPooler(t, pgtest.Database(t)))
	must.OK(t, err)
	defer s.Close()
	var group errgroup.Group
	for i := range 40 {
		group.Go(func() error {
			ctx, id := t.Context(), fmt.Sprint("run", i)
			err := errors.Join(s.CreateRun(ctx, newRun(id, time.Now()), park.Completion{}), s.Check(ctx))
			err = errors.Join(err, s.AppendEntry(ctx, id, 1, run.Entry{Step: []byte("1")}, park.Completion{Ledger: &park.LedgerRow{EventID: id, RunID: id}}))
			if record, loadErr := s.LoadRun(ctx, id); loadErr != nil || len(record.Entries) != 1 {
				return fmt.Errorf("%s was not stored whole: %w", id, errors.Join(err, loadErr))
			}
			return err
		})
	}
	must.OK(t, group.Wait())
}
