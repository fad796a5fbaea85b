package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/store/pgtest"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

// A database is a place where stores can be opened, with a way in behind their backs.
type database struct {
	open     func() (*Store, error)
	raw      *sql.DB
	postgres bool
}

// onEachEngine runs a test on an empty database of each engine.
func onEachEngine(t *testing.T, test func(*testing.T, database)) {
	t.Parallel()
	suite := func(t *testing.T, driver, address string, open func() (*Store, error)) {
		raw, err := sql.Open(driver, address)
		must.OK(t, err)
		t.Cleanup(func() { _ = raw.Close() })
		test(t, database{open, raw, driver == "pgx"})
	}
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "a park?", SQLiteFile)
		suite(t, "sqlite", sqliteAddress(path), func() (*Store, error) { return OpenSQLite(t.Context(), path, Synced) })
	})
	t.Run("postgres", func(t *testing.T) {
		url := pgtest.Database(t)
		suite(t, "pgx", url, func() (*Store, error) { return OpenPostgres(t.Context(), url) })
	})
}

func (d database) store(t *testing.T) *Store {
	t.Helper()
	s, err := d.open()
	must.OK(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func (d database) exec(t *testing.T, query string) {
	t.Helper()
	_, err := d.raw.Exec(query)
	must.OK(t, err)
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func stamp(at time.Time) string { return at.UTC().Format(run.TimeFormat) }

func newRun(id string, began time.Time, entries ...run.Entry) *run.Record {
	return &run.Record{
		ID: id, PublicID: "run-" + id, CreatedAt: stamp(began), Mode: run.ModeMCP, Agent: run.Agent{Type: "mcp", ID: "Zoë'); --"},
		RideID: "market", RideDigest: "d", Seed: 1<<53 - 1, SeedSource: run.SeedDrawn, Entries: entries,
	}
}

func step(text string) run.Entry { return run.Entry{Step: []byte(text)} }

func last(text string) run.Entry { return run.Entry{Step: []byte(text), Ending: []byte("end")} }

func completion(id string) park.Completion {
	return park.Completion{
		Ledger: &park.LedgerRow{
			EventID: "completion:" + id, RunID: id, CompletedAt: "2026-01-01T00:00:00.000Z", RideID: "market", RideVersion: "2",
			CompletionStatus: "completed", ResultStatus: "passed", Environment: "test",
		},
		Publication: &park.Publication{RunID: id, Summary: park.Summary{ID: "run-" + id, Score: 90}},
	}
}

func decided(id string, granted bool, at string) *park.Publication {
	publication := completion(id).Publication
	publication.Consent = &park.Consent{Version: park.ConsentVersion, Granted: granted, RecordedAt: at}
	return publication
}

func ledgerIDs(t *testing.T, s *Store) (ids []string) {
	t.Helper()
	must.OK(t, s.Ledger(t.Context(), 0, func(_ int64, row park.LedgerRow) error {
		ids = append(ids, row.RunID)
		return nil
	}))
	return ids
}

func runIDs(t *testing.T, s *Store) (ids []string) {
	t.Helper()
	must.OK(t, s.RunIDs(t.Context(), func(id string) error {
		ids = append(ids, id)
		return nil
	}))
	return ids
}

func TestRunComesBackByteForByteFromAnotherProcess(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx := d.store(t), t.Context()
		record := newRun("a", time.Now())
		must.OK(t, s.CreateRun(ctx, record, park.Completion{}))
		wantError(t, s.CreateRun(ctx, newRun("a", time.Now(), last("x")), completion("a")), park.ErrConflict)
		got, err := s.LoadRun(ctx, "a")
		must.OK(t, err)
		same(t, got, record)

		record.Entries = []run.Entry{
			{Step: []byte("{\"b\": 1.0,  \"a\":\"\\u0000\"}\x00\xff"), Retry: []byte{0, 1, 2}},
			{Step: bytes.Repeat([]byte("é"), 100_000)},
			{Ending: []byte("walked away")},
		}
		for i, entry := range record.Entries {
			must.OK(t, s.AppendEntry(ctx, "a", i+1, entry, park.Completion{}))
		}
		got, err = d.store(t).LoadRun(ctx, "a")
		must.OK(t, err)
		same(t, got, record)
		same(t, ledgerIDs(t, s), nil)
		_, err = s.LoadRun(ctx, "A")
		wantError(t, err, park.ErrNotFound)
	})
}

func TestEntryOutOfPlaceIsAConflictAndWritesNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx := d.store(t), t.Context()
		must.OK(t, s.CreateRun(ctx, newRun("a", time.Now(), step("1")), park.Completion{}))
		wantError(t, s.AppendEntry(ctx, "a", 1, last("taken"), completion("a")), park.ErrConflict)
		wantError(t, s.AppendEntry(ctx, "a", 3, last("after a gap"), completion("a")), park.ErrConflict)
		wantError(t, s.AppendEntry(ctx, "b", 1, last("of no run"), completion("b")), park.ErrConflict)
		same(t, ledgerIDs(t, s), nil)
		_, err := s.LoadPublication(ctx, "a")
		wantError(t, err, park.ErrNotFound)
	})
}

func TestOneOfManyWritersWinsEachStep(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		stores, ctx := []*Store{d.store(t), d.store(t)}, t.Context()
		must.OK(t, stores[0].CreateRun(ctx, newRun("a", time.Now()), park.Completion{}))
		var winners []run.Entry
		for n := 1; n <= 5; n++ {
			var wins atomic.Int32
			var winner atomic.Value
			var group sync.WaitGroup
			for i := range 20 {
				group.Go(func() {
					entry, done := step(fmt.Sprint(i)), park.Completion{}
					if n == 5 {
						entry, done = last(fmt.Sprint(i)), completion("a")
					}
					if err := stores[i%2].AppendEntry(ctx, "a", n, entry, done); err == nil {
						wins.Add(1)
						winner.Store(entry)
					} else if !errors.Is(err, park.ErrConflict) {
						t.Error(err)
					}
				})
			}
			group.Wait()
			same(t, wins.Load(), 1)
			winners = append(winners, winner.Load().(run.Entry))
		}
		record, err := stores[1].LoadRun(ctx, "a")
		must.OK(t, err)
		same(t, record.Entries, winners)
		same(t, ledgerIDs(t, stores[0]), []string{"a"})
	})
}

func TestFailedPublicationUndoesItsWriteAndNoOther(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx := d.store(t), t.Context()
		if d.postgres {
			d.exec(t, `ALTER TABLE publications ADD CHECK (run_id <> 'r7')`)
		} else {
			d.exec(t, `CREATE TRIGGER refuse BEFORE INSERT ON publications WHEN NEW.run_id = 'r7' BEGIN SELECT RAISE(ABORT, 'no'); END`)
		}
		var group sync.WaitGroup
		for i := range 16 {
			group.Go(func() {
				id := fmt.Sprint("r", i)
				err := s.CreateRun(ctx, newRun(id, time.Now(), last("1")), completion(id))
				if i == 7 && !errors.Is(err, park.ErrPublication) || i != 7 && err != nil {
					t.Errorf("%s: got %v", id, err)
				}
			})
		}
		group.Wait()
		for _, ids := range [][]string{runIDs(t, s), ledgerIDs(t, s)} {
			if len(ids) != 15 || slices.Contains(ids, "r7") {
				t.Fatalf("stored %v", ids)
			}
		}
	})
}

func TestLedgerIsAppendOnlyAndInOrder(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx := d.store(t), t.Context()
		var rows []park.LedgerRow
		var want []string
		for i := 2*pageSize + 1; i > 0; i-- {
			want = append(want, fmt.Sprint("r", i))
			rows = append(rows, *completion(fmt.Sprint("r", i)).Ledger)
		}
		must.OK(t, s.AdoptLedgerRows(ctx, rows))
		must.OK(t, s.AdoptLedgerRows(ctx, rows[:3]))
		for _, change := range []string{`UPDATE ledger SET result_status = 'failed'`, `DELETE FROM ledger`} {
			if _, err := d.raw.Exec(change); err == nil || !strings.Contains(err.Error(), "append-only") {
				t.Errorf("%s: got %v", change, err)
			}
		}
		same(t, ledgerIDs(t, s), want)
	})
}

func TestOnlyConsentListsAResult(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx := d.store(t), t.Context()
		outdated := decided("outdated", true, "2026-09")
		outdated.Consent.Version = "v0"
		for _, publication := range []*park.Publication{
			completion("private").Publication, outdated, decided("withdrawn", true, "2026-05"), decided("withdrawn", false, "2026-06"),
			decided("B", true, "2026-02"), decided("a", true, "2026-02"), decided("new", true, "2026-03"), decided("old", true, "2026-01"),
			completion("old").Publication,
		} {
			must.OK(t, s.SavePublication(ctx, publication))
		}
		page := func(after string, limit int) (ids []string) {
			results, err := s.PublicResults(ctx, park.KindAll, after, limit)
			must.OK(t, err)
			for _, result := range results {
				ids = append(ids, result.ID)
			}
			return ids
		}
		same(t, page("", 2), []string{"run-new", "run-a"})
		same(t, page("run-a", 9), []string{"run-B", "run-old"})
		same(t, page("run-withdrawn", 1), []string{"run-new"})
		_, err := s.PublicResult(ctx, "run-private")
		wantError(t, err, park.ErrNotFound)
		summary, err := s.PublicResult(ctx, "run-old")
		must.OK(t, err)
		same(t, summary.Score, 90)
		got, err := s.LoadPublication(ctx, "withdrawn")
		must.OK(t, err)
		same(t, got, decided("withdrawn", false, "2026-06"))
	})
}

func TestAdoptedPublicationNeverUndoesALaterDecision(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s := d.store(t)
		for i, c := range []struct {
			publication     *park.Publication
			changed, listed bool
		}{
			{completion("a").Publication, true, false},
			{completion("a").Publication, false, false},
			{decided("a", true, "2026-01"), true, true},
			{decided("a", false, "2026-02"), true, false},
			{decided("a", true, "2026-01"), false, false},
			{decided("a", true, "2026-02"), false, false},
		} {
			changed, err := s.AdoptPublication(t.Context(), c.publication)
			must.OK(t, err)
			stored, err := s.LoadPublication(t.Context(), "a")
			must.OK(t, err)
			if changed != c.changed || stored.Listed() != c.listed {
				t.Errorf("adoption %d: changed %t, listed %t", i, changed, stored.Listed())
			}
		}
	})
}

func TestRidesKeysAndEventsAreKeptOnce(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx := d.store(t), t.Context()
		must.OK(t, s.SaveRide(ctx, "d", "first\\x41\x00"))
		must.OK(t, s.SaveRide(ctx, "d", "second"))
		source, err := s.RideSource(ctx, "d")
		must.OK(t, err)
		same(t, source, "first\\x41\x00")
		_, err = s.RideSource(ctx, "e")
		wantError(t, err, park.ErrNotFound)

		must.OK(t, s.SaveKeys(ctx, sign.KeySet{}))
		must.OK(t, s.SaveKeys(ctx, sign.KeySet{"a": {1}}))
		must.OK(t, s.SaveKeys(ctx, sign.KeySet{"a": {9}, "b": {2}}))
		keys, err := s.Keys(ctx)
		must.OK(t, err)
		same(t, keys, sign.KeySet{"a": {1}, "b": {2}})

		first := park.Event{RunID: "a", Type: park.EventBenchInterest, At: "1"}
		wantError(t, s.NoteEvent(ctx, first), park.ErrNotFound)
		must.OK(t, s.CreateRun(ctx, newRun("a", time.Now(), last("1")), completion("a")))
		must.OK(t, s.NoteEvent(ctx, first))
		must.OK(t, s.NoteEvent(ctx, park.Event{RunID: "a", Type: park.EventBenchInterest, At: "2"}))
		var events []park.Event
		must.OK(t, s.Events(ctx, func(event park.Event) error {
			events = append(events, event)
			return nil
		}))
		same(t, events, []park.Event{first})
	})
}

func TestEraseTakesEitherIDAndLeavesTheLedger(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx := d.store(t), t.Context()
		for _, id := range []string{"a", "b", "c"} {
			must.OK(t, s.CreateRun(ctx, newRun(id, time.Now(), step("1"), last("2")), completion(id)))
		}
		must.OK(t, s.Erase(ctx, "a"))
		must.OK(t, s.Erase(ctx, "run-c"))
		wantError(t, s.Erase(ctx, "a"), park.ErrNotFound)
		same(t, runIDs(t, s), []string{"b"})
		same(t, ledgerIDs(t, s), []string{"a", "b", "c"})
		var entries int
		must.OK(t, d.raw.QueryRow(`SELECT count(*) FROM entries`).Scan(&entries))
		same(t, entries, 2)
		for id, want := range map[string]bool{"a": true, "b": false, "c": true} {
			erased, err := s.Erased(ctx, id)
			must.OK(t, err)
			same(t, erased, want)
		}
	})
}

func TestStoresOpenedTogetherMigrateOnce(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() {
				s, err := d.open()
				if err == nil {
					err = errors.Join(s.Check(t.Context()), s.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		var applied int
		must.OK(t, d.raw.QueryRow(`SELECT count(*) FROM goose_db_version WHERE version_id = 1`).Scan(&applied))
		same(t, applied, 1)
	})
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		must.OK(t, d.store(t).Close())
		d.exec(t, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99, true)`)
		_, err := d.open()
		wantError(t, err, ErrNewer)
	})
}
