package park_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
)

func TestAFinishedRunOfBureaucracyTakesAtMost4KB(t *testing.T) {
	const runs = 100
	path := filepath.Join(t.TempDir(), store.SQLiteFile)
	sizeWith := func(more int) int64 {
		s := must.Get(store.OpenSQLite(t.Context(), path, store.Scratch))
		p := parktest.New(t, park.Config{Store: s})
		for range more {
			parktest.Play(t, p, bureaucracy, ridetest.Perfect()...)
		}
		must.OK(t, s.Close())
		return must.Get(os.Stat(path)).Size()
	}
	before := sizeWith(1)
	each := (sizeWith(runs) - before) / runs
	if t.Logf("%d bytes a run", each); each > 4000 {
		t.Errorf("a run takes %d bytes", each)
	}
}

func TestAStepStoresOnlyWhatIsNewAndReadsBackWhole(t *testing.T) {
	s := parktest.Store(t)
	p := vaultPark(t, s, `"HIDDEN-STATE"`, `"x" * 100000`)
	shown := parktest.Play(t, p, park.Start{RideID: "vault", Seed: new(int64(1))})
	for shown.Finish == nil {
		shown = must.Get(act(t, p, shown, `"PRY"`, ""))
	}
	if size := store.RecordBytes(must.Get(s.LoadRun(t.Context(), shown.RunID))); size > 4000 {
		t.Errorf("%d steps take %d bytes", shown.Step, size)
	}
	read := must.Get(parktest.New(t, park.Config{Store: s}).Run(t.Context(), shown.RunID))
	if text(read) != text(shown) || strings.Count(text(read), strings.Repeat("x", 100000)) != shown.Step+1 {
		t.Error("the run reads back otherwise than it was shown")
	}
}
