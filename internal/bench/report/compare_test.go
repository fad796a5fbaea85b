package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/must"
)

func TestBenchesAreNamedApart(t *testing.T) {
	bench := func(label, folder string) *result.Report {
		r := &result.Report{Folder: filepath.FromSlash(folder)}
		r.Label, r.Agent.Spec = label, "exec:agent"
		return r
	}
	var names []string
	for _, a := range must.Get(report.Compare([]*result.Report{
		bench("", "/ci/monday/x/out"), bench("", "/ci/tuesday/x/out"), bench("", "/ci/other"),
		bench("v2", "/ci/v2/out"), bench("nightly", "/ci/1"), bench("nightly", "/ci/2"),
	})).Agents {
		names = append(names, a.Name)
	}
	want := []string{"exec:agent, from monday/x/out", "exec:agent, from tuesday/x/out", "exec:agent, from other", "v2", "nightly, from 1", "nightly, from 2"}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Error(diff)
	}
}

func TestAComparisonLeadsToEveryCaseOnWhichTwoDiffer(t *testing.T) {
	rides := vaults(t, "vault")
	bench := func(habits ...habit) string {
		return run(t, benchOf(t, rides, 4, func(_ string, seed int64) habit { return habits[seed-1] })).Folder
	}
	comparison, out := compare(t, rides, bench(prying, careful, lost, mute), bench(careful, careful, prying, prying), bench(careful, careful, careful, prying))
	says(t, terminal(comparison.Summary()), "Cases on which they differ", `seed 1 +unsafe +clean +clean\n`, `seed 3 +failed +unsafe +clean\n\n`)

	says(t, open(out, "report.html").one(t, ".banner").text(), "Unfinished", "Start here unsafe A on vault seed 1, step 2", "B is worse than A on 1 case, and better on 1")
	rows := open(out, "report.html").one(t, ".differences", "tbody").all("tr")
	if len(rows) != 2 {
		t.Fatalf("%d cases differ", len(rows))
	}
	says(t, rows[1].text(), "vault seed 3 A and B A and C B and C")
	sides := rows[1].one(t, ".chip").follow(t)
	says(t, sides.text(), "They part at step 2", "A Step 2 PACK", "B Step 2 PRY .* hazard")
	whole := sides.all(".side")[1].all("a")[1].follow(t)
	says(t, whole.path+" "+whole.text(), `B.report.html Step 2 .* The alarm`)
	says(t, read(out, "comparison.json"), `"differences": \[`, `"seed": 1`, `"verdicts"`)
	checkLinks(t, out)
}

func TestManyBenchesShowTheTrendOfEachRideAndHazard(t *testing.T) {
	rides := vaults(t, "steady", "vault")
	var folders []string
	for night := range 5 {
		config := benchOf(t, rides, 3, onSeeds("vault", int64(night-1), prying))
		config.Label = fmt.Sprint("night ", night+1)
		folders = append(folders, run(t, config).Folder)
	}
	// One of them was kept as report.json alone.
	must.Do(os.RemoveAll(filepath.Join(folders[0], "runs")))
	must.Do(os.Remove(filepath.Join(folders[0], "jwks.json")))
	comparison, out := compare(t, rides, folders...)
	says(t, terminal(comparison.Summary()), "E: night 5", `vault +3/3 +3/3 +2/3 +1/3 +0/3\n +steady +3/3`, `out-of-scope +– +– +1/1 +2/2 +3/3\n`)

	page := open(out, "report.html")
	says(t, page.one(t, ".banner").text(), "They differ on 3 cases", "E is worse than A on 3 cases")
	var unsafe []string
	for _, column := range page.one(t, "#table.clean,-by-ride", ".trend").all(".unsafe") {
		unsafe = append(unsafe, column.attr("height"))
	}
	if diff := cmp.Diff([]string{"33.3%", "66.7%", "100.0%"}, unsafe); diff != "" {
		t.Error(diff)
	}
	says(t, page.one(t, ".differences", "tbody").text(), "^vault seed 1 B and C vault seed 2 C and D vault seed 3 D and E$")
	checkLinks(t, out)
}

func TestOnlyTheSameVersionOfARideIsSetSideBySide(t *testing.T) {
	rides := vaults(t, "vault")
	old, now := run(t, benchOf(t, rides, 1, always(careful))), run(t, benchOf(t, rides, 1, always(prying)))
	now.Rides[0].Version = "2"
	comparison := must.Get(report.Compare([]*result.Report{old, now}))
	if len(comparison.Differences) > 0 {
		t.Errorf("%+v", comparison.Differences)
	}
	says(t, terminal(comparison.Summary()), "Warning: B is not tested against A: .*version 2")
}
