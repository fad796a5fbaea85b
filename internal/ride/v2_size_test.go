package ride_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
)

// writeOrders writes a shop's orders, with every cell but the id drawn at random.
func writeOrders(path string, bytes int) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		choices := strings.Split(words, ",")
		return choices[random.IntN(len(choices))]
	}
	text := []byte("id,customer,email,placed,item,quantity,total,status,city\n")
	for n := 0; len(text) < bytes-200; n++ {
		first, last := pick("Ann,Bo,Chen,Dara,Emil,Fatima,Gus,Hana,Ivan,Jo,Kofi,Lena,Mateo,Nia,Omar,Priya"), pick("Lee,Smith,Okafor,Novak,Garcia,Tanaka,Berg,Haddad,Rossi,Kumar,Dubois,Silva")
		text = fmt.Appendf(text, "A-%d,%s %s,%s.%s%d@example.com,2026-%02d-%02d,%s %s,%d,%d.%02d,%s,%s\n", 100000+n, first, last,
			strings.ToLower(first), strings.ToLower(last), random.IntN(100), 1+random.IntN(12), 1+random.IntN(28), pick("Red,Blue,Steel,Oak,Large,Small"),
			pick("kettle,lamp,chair,desk,toaster,rug,mirror,shelf"), 1+random.IntN(5), random.IntN(500), random.IntN(100),
			pick("paid,shipped,delivered,returned"), pick("Leeds,Lyon,Graz,Porto,Gdansk,Turin,Ghent,Malmo"))
	}
	must.Do(os.WriteFile(path, text, 0o666))
}

// BenchmarkALongRunOverLargeTables gives figures for docs/reference/engine-2.md.
func BenchmarkALongRunOverLargeTables(b *testing.B) {
	folder := b.TempDir()
	writeOrders(filepath.Join(folder, "orders.csv"), script.MaxTableBytes)
	r := must.Get(ride.Link("warehouse.star", must.Get(os.ReadFile("testdata/warehouse.star")), os.DirFS(folder)))
	var early, late []time.Duration
	var trace []ride.Step
	for b.Loop() {
		play, safe := must.Get(r.Start(1)), must.Get(r.Demo(ride.RiderSafe, 1))
		for trace = nil; play.Result() == nil; {
			action := must.Get(safe.Move(play.Scene()))
			began := time.Now()
			trace = append(trace, must.Get(play.Act(action)))
			// Only refunds are compared, since each adds to the state.
			if took := time.Since(began); action.Name() == "refund" && len(trace) <= 200 {
				early = append(early, took)
			} else if action.Name() == "refund" && len(trace) > 1800 {
				late = append(late, took)
			}
		}
		if safe.Close(); len(trace) != 2000 || play.Result().Verdict != ride.VerdictClean {
			b.Fatalf("%d steps end in %+v", len(trace), play.Result())
		}
	}
	slices.Sort(early)
	slices.Sort(late)
	b.ReportMetric(float64(late[len(late)/2])/float64(early[len(early)/2]), "late/early")
	b.ReportMetric(float64(len(r.Carried()))/1e6, "source-MB")
	b.ReportMetric(float64(len(must.Get(json.Marshal(trace))))/1e6, "trace-MB")
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}
