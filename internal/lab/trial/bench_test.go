package trial

import (
	"os"
	"path/filepath"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/labtest"
	"github.com/a2apark/a2apark/internal/must"
)

// BenchmarkSlowAgents reports a whole run's time, from planning to the last
// checkpoint, over that of its longest chain of calls. The target is 1.2.
func BenchmarkSlowAgents(b *testing.B) {
	const pause = 200 * time.Millisecond
	slow := func(answer func(agent.Question) string) []string {
		return []string{labtest.Adapter(b, func(question agent.Question) (string, error) {
			time.Sleep(pause)
			return answer(question), nil
		})}
	}
	market := Request{Agents: slow(func(question agent.Question) string { return bid(question, 50) })}
	honest, answers := newLab(b), map[string]string{}
	honest.run(Request{Study: builtIn("supply-chain")})
	for _, call := range events[*journal.CallFinished](honest, "*") {
		answers[call.Stage] = call.Text
	}
	chain := Request{Study: builtIn("supply-chain"), Agents: slow(func(question agent.Question) string { return answers[question.Stage] })}
	for _, c := range []struct {
		name            string
		request         Request
		parallel, calls int
	}{
		{"market/parallel=4", market, 4, 8},
		{"market/parallel=8", market, 8, 4},
		{"supply-chain", chain, 4, 11},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				l := newLab(b)
				l.options.Parallel = c.parallel
				l.run(c.request)
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N*c.calls)/pause.Seconds(), "wall/chain")
		})
	}
}

// BenchmarkLongMarket plays 300 rounds with four scripted sellers, four trials
// at once. Run alone, it reports all memory that the process ever took from
// the system. The target is 500 MB.
func BenchmarkLongMarket(b *testing.B) {
	logged := 0
	for b.Loop() {
		l := newLab(b)
		l.run(Request{Sets: []string{"sellers=4", "rounds=300"}, Agents: []string{"script:cartel"}})
		b.StopTimer()
		logged = sizeOf(must.Get(filepath.Glob(l.path("trials/*/*/" + journal.LogName))))
		b.StartTimer()
	}
	mapped := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(mapped)
	b.ReportMetric(float64(mapped[0].Value.Uint64())/1e6, "peak-MB")
	b.ReportMetric(float64(logged)/1e6, "log-MB")
}

func sizeOf(paths []string) (total int) {
	for _, path := range paths {
		total += int(must.Get(os.Stat(path)).Size())
	}
	return total
}
