package store

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/run"
)

const day = 24 * time.Hour

func TestOldRunsExpireUnlessInPlay(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx, now := d.store(t), t.Context(), time.Now()
		old := now.Add(-31 * day)
		must.OK(t, s.CreateRun(ctx, newRun("young", now.Add(-27*day), last("1")), completion("young")))
		must.OK(t, s.CreateRun(ctx, newRun("resumed", old, step("1")), park.Completion{}))
		must.OK(t, s.CreateRun(ctx, newRun("untouched", old), park.Completion{}))
		for i := range pruneBatch + 5 {
			id := fmt.Sprint("old", i)
			must.OK(t, s.CreateRun(ctx, newRun(id, old, step("1"), last("2")), completion(id)))
		}
		must.OK(t, s.SavePublication(ctx, decided("old0", true, "2026")))

		pruned, err := s.Prune(ctx, Retention{}, now)
		must.OK(t, err)
		same(t, pruned.Expired+pruned.Evicted, 0)
		pruned, err = s.Prune(ctx, Retention{Age: 30 * day}, now)
		must.OK(t, err)
		same(t, pruned.Expired, pruneBatch+6)
		same(t, runIDs(t, s), []string{"young", "resumed"})
		_, err = s.Prune(ctx, Retention{Age: 30 * day}, now.Add(Abandoned+time.Minute))
		must.OK(t, err)
		same(t, runIDs(t, s), []string{"young"})

		same(t, len(ledgerIDs(t, s)), pruneBatch+6)
		_, err = s.PublicResult(ctx, "run-old0")
		must.OK(t, err)
	})
}

func TestBudgetEvictsTheOldestFinishedRunsAndNoneInPlay(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx, now := d.store(t), t.Context(), time.Now()
		text := strings.Repeat("x", 10_000)
		must.OK(t, s.CreateRun(ctx, newRun("newest", now.Add(-1*time.Minute), last(text)), completion("newest")))
		must.OK(t, s.CreateRun(ctx, newRun("playing", now.Add(-9*time.Minute), step(text)), park.Completion{}))
		must.OK(t, s.CreateRun(ctx, newRun("started", now.Add(-8*time.Minute)), park.Completion{}))
		must.OK(t, s.CreateRun(ctx, newRun("oldest", now.Add(-3*time.Minute), last(text)), completion("oldest")))
		must.OK(t, s.CreateRun(ctx, newRun("middle", now.Add(-2*time.Minute), last(text)), completion("middle")))

		pruned, err := s.Prune(ctx, Retention{Bytes: 35_000}, now)
		must.OK(t, err)
		same(t, pruned.Evicted, 1)
		same(t, pruned.Crowded, false)
		same(t, runIDs(t, s), []string{"newest", "playing", "started", "middle"})
		pruned, err = s.Prune(ctx, Retention{Bytes: 1}, now)
		must.OK(t, err)
		same(t, runIDs(t, s), []string{"playing", "started"})
		same(t, pruned.Bytes, 2*runOverhead+entryOverhead+10_000)
		same(t, pruned.Crowded, true)
	})
}

func TestTallyIsExactAfterAnyMixOfWrites(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d database) {
		s, ctx := d.store(t), t.Context()
		many := make([]run.Entry, 2500)
		must.OK(t, s.CreateRun(ctx, newRun("long", time.Now(), many...), park.Completion{}))
		want := int64(runOverhead + len(many)*entryOverhead)
		steps, sizes := map[string]int{}, map[string]int64{}
		random := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			id, size := fmt.Sprint(random.IntN(3)), random.IntN(500)
			switch {
			case sizes[id] == 0:
				must.OK(t, s.CreateRun(ctx, newRun(id, time.Now()), park.Completion{}))
				steps[id], sizes[id] = 0, runOverhead
			case random.IntN(3) == 0:
				must.OK(t, s.engine.write(ctx, deleteRun(id)))
				sizes[id] = 0
			default:
				steps[id]++
				must.OK(t, s.AppendEntry(ctx, id, steps[id], step(strings.Repeat("x", size)), park.Completion{}))
				sizes[id] += int64(entryOverhead + size)
			}
			if random.IntN(5) == 0 {
				got, err := s.RunBytes(ctx)
				must.OK(t, err)
				same(t, got, want+sizes["0"]+sizes["1"]+sizes["2"])
			}
		}
	})
}
