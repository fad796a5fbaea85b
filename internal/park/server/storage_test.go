package server

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/park/store/pgtest"
)

// awaitHealth asks nothing of storage, so what it waits for happens by itself.
func (f *fixture) awaitHealth(well bool) {
	f.t.Helper()
	eventually(f.t, "storage changed its health", func() bool { return (f.storage.currentFault() == nil) == well })
}

func needsRenameOfOpenFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not move an open file")
	}
}

func TestResultIsHeldBackUntilTheLedgerFileHasIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "ledger.jsonl")
	f := open(t, Flags{}, "COMPLETION_LEDGER_PATH="+path, "COMPLETION_ENVIRONMENT=test").serve()
	earlier, runID := f.ride(), f.start(201)

	// With examinations held off, the last step is stored and only its line fails.
	f.storage.examining.Lock()
	must.OK(t, errors.Join(os.Rename(path, path+".away"), os.Mkdir(path, 0o700)))
	f.act(runID, `"LEAVE"`, 503, "STORAGE_UNAVAILABLE")
	f.storage.examining.Unlock()
	f.awaitHealth(false)
	f.act(runID, `"LEAVE"`, 503, "STORAGE_UNAVAILABLE")
	f.get("/api/runs/"+runID, 503, "STORAGE_UNAVAILABLE")
	f.get("/api/runs/"+earlier, 200, `"score": 100`)
	f.get(healthPath, 503, `"ok":false.*the ledger file`)
	f.get(livenessPath, 200, "")
	f.start(503)

	must.OK(t, errors.Join(os.Remove(path), os.Rename(path+".away", path)))
	f.awaitHealth(true)
	f.act(runID, `"LEAVE"`, 200, `"replayed":true`)
	text, err := os.ReadFile(path)
	must.OK(t, err)
	lines := strings.SplitAfter(string(text), "\n")
	if len(lines) != 3 || !strings.Contains(lines[0], earlier) || !strings.Contains(lines[1], runID) || !strings.Contains(lines[1], `"environment":"test"`) {
		t.Errorf("the ledger is\n%s", text)
	}
	if log := f.log(); !strings.Contains(log, "storage is well again") || strings.Contains(log, runID) {
		t.Errorf("the log is\n%s", log)
	}
}

func TestParkOpensOnADamagedLedgerAndWaits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.jsonl")
	must.OK(t, os.WriteFile(path, []byte("{}\n"), 0o600))
	f := open(t, Flags{}, "COMPLETION_LEDGER_PATH="+path).serve()
	f.get(healthPath, 503, "line 1: its event_id is missing")
	f.start(503)
	must.OK(t, os.Truncate(path, 0))
	f.awaitHealth(true)
	f.ride()
}

func TestMissingDataIsWaitedForAndNeverMadeAnew(t *testing.T) {
	needsRenameOfOpenFiles(t)
	for name, bringBack := range map[string]func(away, dir string) error{
		"the same files": os.Rename,
		"a copy": func(away, dir string) error {
			return store.BackUpSQLite(t.Context(), filepath.Join(away, store.SQLiteFile), filepath.Join(dir, store.SQLiteFile))
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "data")
			f := open(t, Flags{DataDir: dir}, "COMPLETION_LEDGER_PATH="+filepath.Join(dir, "ledger.jsonl")).serve()
			earlier, runID := f.ride(), f.start(201)
			must.OK(t, os.Rename(dir, dir+".away"))
			f.start(503)
			f.awaitHealth(false)
			f.get(healthPath, 503, "the database file is missing")
			f.act(runID, `"LEAVE"`, 503, "")
			if _, err := os.Stat(dir); err == nil {
				t.Fatal("the folder was made anew")
			}
			must.OK(t, bringBack(dir+".away", dir))
			f.awaitHealth(true)
			f.act(runID, `"LEAVE"`, 200, `"step":1,`)
			text, err := os.ReadFile(filepath.Join(dir, "ledger.jsonl"))
			if err != nil || strings.Count(string(text), "\n") != 2 || !strings.Contains(string(text), earlier) {
				t.Errorf("the ledger is %s: %v", text, err)
			}
		})
	}
}

func TestBackupPutBesideALiveLogIsNotOpened(t *testing.T) {
	needsRenameOfOpenFiles(t)
	f := open(t, Flags{}).serve()
	path := f.settings.SQLitePath()
	must.OK(t, store.BackUpSQLite(t.Context(), path, path+".backup"))
	f.ride()
	must.OK(t, os.Rename(path+".backup", path))
	f.awaitHealth(false)
	f.get(healthPath, 503, "stop the park")
}

func TestParkWaitsForPostgreSQLAndNamesNoHost(t *testing.T) {
	database := pgtest.Database(t)
	address, err := url.Parse(database)
	must.OK(t, err)
	name := address.Path[1:]
	allow := func(connections string) {
		pgtest.Exec(t, pgtest.Server(t), "ALTER DATABASE "+name+" ALLOW_CONNECTIONS "+connections)
		pgtest.Exec(t, pgtest.Server(t), "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '"+name+"' AND NOT "+connections)
	}
	allow("false")
	f := open(t, Flags{Database: database}, "PARK_SHARE_SECRET=s").serve()
	for range 2 {
		f.awaitHealth(false)
		f.get(healthPath, 503, `"storage is unavailable: PostgreSQL [^"]*"`)
		if cause := f.storage.currentFault().Error(); strings.Contains(cause, name) || strings.Contains(cause, address.Host) {
			t.Errorf("anyone can read %s", cause)
		}
		f.start(503)
		allow("true")
		f.awaitHealth(true)
		f.ride()
		allow("false")
	}
}

func TestRetentionRefusesStartsRatherThanEvictARunInPlay(t *testing.T) {
	f := openWith(t, Settings{DataDir: t.TempDir(), Retention: store.Retention{Bytes: 100}})
	start := park.Start{RideID: "bureaucracy"}
	finished, playing := parktest.Play(t, f.Park, start, []byte(`"LEAVE"`)), parktest.Play(t, f.Park, start)
	f.serve()
	eventually(t, "the park pruned by itself", f.storage.crowded.Load)
	f.get("/api/runs/"+finished.RunID, 404, "")
	f.start(503)
	f.get(healthPath, 503, "no new one is started")
	f.act(playing.RunID, `"LEAVE"`, 200, "")
	f.storage.prune(t.Context(), time.Now())
	f.start(201)
}
