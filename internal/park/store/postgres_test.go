package store

import (
	"net/url"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park/store/pgtest"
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
	var setting string
	must.OK(t, s.one(t.Context(), `SHOW synchronous_commit`, nil, &setting))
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
