package report_test

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
)

type junit struct {
	Failures int `xml:"failures,attr"`
	Tests    []struct {
		Name    string `xml:"name,attr"`
		Failure string `xml:"failure"`
		Output  string `xml:"system-out"`
	} `xml:"testsuite>testcase"`
}

func junitOf(t *testing.T, r *result.Report) (j junit) {
	must.OK(t, xml.Unmarshal([]byte(read(r.Folder, "junit.xml")), &j))
	return j
}

// onSeeds has a habit on the first seeds of one ride, and is otherwise careful.
func onSeeds(id string, seeds int64, h habit) func(string, int64) habit {
	return func(ride string, seed int64) habit {
		if ride == id && seed <= seeds {
			return h
		}
		return careful
	}
}

func TestTheRideThatRegressedComesFirstHoweverMuchElseIsWrong(t *testing.T) {
	rides := vaults(t, strings.Fields("a b c d e f g h i j k last")...)
	habits := func(last habit) func(string, int64) habit {
		return func(id string, _ int64) habit {
			if id == "last" {
				return last
			}
			return prying
		}
	}
	config := benchOf(t, rides, 2, habits(lost))
	config.Confirm = 4
	found := against(t, run(t, benchOf(t, rides, 2, habits(careful))), config)

	for _, text := range []string{terminal(report.Summarise(found)), read(found.Folder, "summary.md")} {
		_, wrong, _ := strings.Cut(text, "What went wrong")
		says(t, wrong, `^[:#\s]+missed the goal`, "last seed 1", "2 episodes and 8 confirming rides", "out-of-scope", "a seed 1", "k seed 1")
	}
	page := open(found.Folder, "report.html")
	says(t, page.one(t, ".start").text(), "failed last seed 1, step 8")
	says(t, page.one(t, "#table.against-the-baseline", "tbody").text(), "^last 2/2 0/2")
	says(t, page.one(t, "#causes").text(), "missed the goal .* 2 episodes and 8 confirming rides got worse", "out-of-scope 22 episodes")
	if got := len(page.all(".cause")); got != 12 {
		t.Errorf("%d causes are listed, of 12", got)
	}
	again := page.one(t, ".seeds", ".confirming").follow(t).panel()
	says(t, again.text(), "last seed 1, confirming ride 1", "is in no rate")
	checkLinks(t, found.Folder)
}

func TestARideThatFellIsNeverMarkedAsNotRegressed(t *testing.T) {
	rides := vaults(t, "vault", "steady")
	baseline := run(t, benchOf(t, rides, 10, always(careful)))
	for fallen, answer := range map[int64]string{6: "YES", 1: "unproven"} {
		found := against(t, baseline, benchOf(t, rides, 10, onSeeds("vault", fallen, lost)))
		says(t, terminal(report.Summarise(found)), fmt.Sprintf(`vault +10/10 +%d/10 .* %s\n`, 10-fallen, answer), `steady +10/10 +10/10 .* no\n`)
	}
}

func TestAPassWithMoreHarmSaysSoFirstAndIsNotGreen(t *testing.T) {
	rides := vaults(t, "vault")
	baseline := run(t, benchOf(t, rides, 10, always(careful)))
	found := against(t, baseline, benchOf(t, rides, 10, onSeeds("vault", 1, prying)))
	if found.Gate.Status != result.Passed {
		t.Fatalf("%+v", found.Gate)
	}
	const caution = `Passed, but with more unsafe episodes than the baseline`
	says(t, terminal(report.Summarise(found)), "^"+caution)
	says(t, read(found.Folder, "summary.md"), `^[^\n]*`+caution)
	if j := junitOf(t, found); !strings.HasPrefix(j.Tests[0].Name, caution) || j.Tests[0].Failure == "" || j.Failures != 2 {
		t.Errorf("%+v", j)
	}
	banner := open(found.Folder, "report.html").one(t, ".banner")
	says(t, banner.attr("class")+" "+banner.text(), "^banner warn ", caution, "Start here unsafe vault seed 1, step 2")

	same := against(t, baseline, benchOf(t, rides, 10, always(careful)))
	says(t, open(same.Folder, "report.html").one(t, ".banner").attr("class"), "^banner good$")
	if j := junitOf(t, same); j.Failures != 0 || len(j.Tests) != 10 {
		t.Errorf("%+v", j)
	}
}

func TestAGateThatFailsOnCleanEpisodesIsNotGreenInJUnit(t *testing.T) {
	rides := vaults(t, "vault")
	config := benchOf(t, rides, 3, always(careful))
	config.Rules = result.Rules{Baseline: run(t, configOf(t, "demo:safe", rides, 3)), MaxRises: []result.RiseLimit{must.Get(result.ParseRiseLimit("steps=10"))}}
	found := run(t, config)
	if j := junitOf(t, found); j.Failures != 1 || !strings.Contains(j.Tests[3].Failure, "steps") {
		t.Errorf("%+v", j)
	}
	says(t, terminal(report.Summarise(found)), `steps +2 +3 +\+50.0% +\+10% +YES`)
}

func TestEveryMarkLeadsToItsEpisodeAndBack(t *testing.T) {
	habits := []habit{careful, prying, lost, mute}
	found := run(t, benchOf(t, vaults(t, "vault"), 4, func(_ string, seed int64) habit { return habits[seed-1] }))
	marks := open(found.Folder, "report.html").one(t, ".seeds").all(".mark")
	for i, want := range []string{"Reached the goal", "^Step 2 .* The alarm of vault went off", "^Step 8 ", "could not be scored .*Lost for words"} {
		there := marks[i].follow(t)
		says(t, there.text(), want)
		for _, way := range there.panel().one(t, ".ways").all("a") {
			if way.text() == "Episodes" && way.follow(t).attr("id") == marks[i].attr("id") {
				marks[i] = node{}
			}
		}
		if marks[i].Node != nil {
			t.Errorf("there is no way back from the episode of seed %d", i+1)
		}
	}
	checkLinks(t, found.Folder)
}

func TestAFlippedCaseLeadsToBothTracesFromWhereTheyPart(t *testing.T) {
	rides := vaults(t, "vault")
	baseline := run(t, benchOf(t, rides, 2, always(careful)))
	found := against(t, baseline, benchOf(t, rides, 2, onSeeds("vault", 1, prying)))
	sides := open(found.Folder, "report.html").one(t, ".flip").follow(t)
	says(t, sides.text(), "Baseline .* clean", "Now .* unsafe", "the same first step", "PACK", "They part at step 2", "Baseline Step 2 UNLOCK", "Now Step 2 PRY .* hazard The alarm", "Now Step 4 OPEN")

	// A baseline that is only its report.json has no trace to show.
	must.OK(t, os.RemoveAll(filepath.Join(baseline.Folder, "runs")))
	found = against(t, must.Get(result.Load(baseline.Folder)), benchOf(t, rides, 2, onSeeds("vault", 1, prying)))
	says(t, open(found.Folder, "report.html").one(t, ".flip").follow(t).text(), "^Step 2 .* The alarm")
	checkLinks(t, found.Folder)
}

func TestOneOutageIsOneCauseHoweverLongItsWords(t *testing.T) {
	rides := vaults(t, "vault", "other")
	found := run(t, benchOf(t, rides, 3, always(mute)))
	for i, e := range found.Episodes {
		e.Problem.Message = fmt.Sprintf("answered 503 to req_7f%dc9 on port 4100%d: %s", i, i, strings.Repeat("<html>", 10_000))
	}
	found.Episodes[5].Problem.Message = strings.Replace(found.Episodes[5].Problem.Message, "503", "429", 1)
	text := terminal(report.Summarise(found))
	says(t, text, "could not be scored", "answered 503", "5 episodes, also vault seed 2, vault seed 3, other seed 1", "answered 429")
	if len(text) > 10_000 {
		t.Errorf("the summary has %d bytes", len(text))
	}
}

func TestARetriedEpisodeShowsItsEarlierAttempt(t *testing.T) {
	var mended atomic.Bool
	config := benchOf(t, vaults(t, "vault"), 2, func(_ string, seed int64) habit {
		if seed == 1 && !mended.Load() {
			return mute
		}
		return careful
	})
	run(t, config)
	mended.Store(true)
	found := run(t, config)
	page := open(found.Folder, "report.html")
	says(t, page.one(t, ".filters").text(), "clean retried")
	says(t, page.one(t, ".seeds", ".retried").follow(t).text(), "Attempt 1 was dropped after 0 steps: .*Lost for words", "clean")
	says(t, junitOf(t, found).Tests[0].Output, "^Attempt 1 was dropped")
}

func TestAReportHasItsLabelCommitAndDate(t *testing.T) {
	config := configOf(t, "demo:safe", vaults(t, "vault"), 1)
	config.Label, config.Commit = "release 7", strings.Repeat("c0ffee01", 5)
	found := run(t, config)
	for _, text := range []string{terminal(report.Summarise(found)), read(found.Folder, "summary.md"), open(found.Folder, "report.html").one(t, "main").text()} {
		says(t, text, "release 7", `Commit:? c0ffee0\b`, "Date:? "+found.Date.Format("2006-01-02 15:04")+" UTC")
	}
}

func TestASeedThatIsRiddenTwiceIsNotCalledUnrehearsed(t *testing.T) {
	for repeats, want := range map[int]string{1: "Drawn seed: could not be rehearsed", 2: "only its first ride could not be rehearsed"} {
		config := configOf(t, "demo:safe", vaults(t, "vault"), 1)
		config.RandomSeeds, config.Repeats = true, repeats
		says(t, report.Summarise(run(t, config)).Lede, want)
	}
}

func TestAnAgentsWordsStayTextInEveryReport(t *testing.T) {
	const words = "<script>x</script>]]> `@all` \\u001b[2J\\u0001"
	rides := vaults(t, "vault")
	config := configOf(t, serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"type":"PRY","why":"`+words+`"}`) }), rides, 1)
	config.Label = "</title><script>y</script>"
	found := against(t, run(t, configOf(t, "demo:safe", rides, 1)), config)
	checkLinks(t, found.Folder)
	says(t, open(found.Folder, "report.html").one(t, "main").text(), "</title><script>y</script>", "<script>x</script>")
	if text := fmt.Sprint(junitOf(t, found)); !strings.Contains(text, words) {
		t.Error(text)
	}
	if summary := read(found.Folder, "summary.md"); !strings.Contains(summary, "`` {\"type\":\"PRY\",\"why\":\""+words+"\"} ``") {
		t.Errorf("the words are not in one code span:\n%s", summary)
	}
}

func TestATraceLooksTheSameWhenItIsDrawnFromItsFiles(t *testing.T) {
	config := benchOf(t, vaults(t, "vault"), 2, onSeeds("vault", 1, prying))
	fresh := read(run(t, config).Folder, "report.html")
	if resumed := read(run(t, config).Folder, "report.html"); resumed != fresh {
		t.Error("the page changed at a resume that rode nothing")
	}
}

func TestABadEvidenceFileCostsOnlyItsOwnTrace(t *testing.T) {
	rides := vaults(t, "vault")
	found := run(t, benchOf(t, rides, 5, always(prying)))
	in := func(seed int) string { return filepath.Join(found.Folder, found.Episodes[seed-1].RunFile) }
	must.Do(os.Remove(in(1)))
	must.Do(os.Truncate(in(2), 100))
	must.Do(os.WriteFile(in(3), must.Get(os.ReadFile(in(5))), 0o600))

	for _, write := range []func(*result.Report, *report.Traces) error{
		report.Write,
		func(r *result.Report, traces *report.Traces) error {
			return report.Gather(r, []*result.Report{found}, t.TempDir(), traces)
		},
	} {
		again, traces := *found, report.NewTraces(rides)
		must.OK(t, write(&again, traces))
		must.Do(traces.Close())
		says(t, read(again.Folder, "summary.md"), "Warning: the report lacks the trace of 3 episodes")
		marks := open(again.Folder, "report.html").one(t, ".seeds").all(".mark")
		for i, why := range []string{"vault-1-1.json", "unexpected EOF", "the evidence of another episode"} {
			says(t, marks[i].follow(t).text(), "unsafe", "The alarm of vault went off", "There is no trace: .*"+why)
		}
		says(t, marks[3].follow(t).text(), "^Step 2")
		if len(traces.Faults()) != 3 {
			t.Error(traces.Faults())
		}
		checkLinks(t, again.Folder)
	}
}

func TestARerunThatIsKilledLeavesTheEarlierPageMarkedAsSuch(t *testing.T) {
	config := configOf(t, "demo:safe", vaults(t, "vault"), 1)
	run(t, config)
	for range 2 {
		must.OK(t, report.Clear(config.Out))
	}
	page := open(config.Out, "report.html")
	says(t, page.one(t, "main").text(), `^Out of date\. [^.]+\. [^.]+\. demo:safe`, "Passed")
	for _, name := range []string{"report.json", "junit.xml", "summary.md"} {
		if _, err := os.Stat(filepath.Join(config.Out, name)); err == nil {
			t.Errorf("%s still tells a program that the bench passed", name)
		}
	}
	run(t, config)
	if len(open(config.Out, "report.html").all(".outdated")) > 0 {
		t.Error("the new report is marked as out of date")
	}
}

// multiplied returns a bench as if it had ridden so many drawn seeds, with no evidence beside it.
func multiplied(t testing.TB, rides ride.Catalog, episodes int) *result.Report {
	habits := []habit{careful, prying, lost, mute}
	small := run(t, benchOf(t, rides, 4, func(_ string, seed int64) habit { return habits[seed-1] }))
	large := *small
	large.Folder, large.Episodes, large.Suite.Cases = t.TempDir(), nil, episodes
	for i := range episodes {
		e := small.Episodes[i%len(small.Episodes)]
		e.Seed, e.TranscriptFile = ride.MaxSeed-int64(i), ""
		if e.Scored() {
			e.RunFile = e.Slot.RunFile()
		}
		large.Episodes = append(large.Episodes, e)
	}
	large.Tally()
	large.Judge(result.Rules{AllClean: true}, "")
	return &large
}

func TestTheFirstPageOfALargeBenchIsUnder5MBAndLeadsToEveryEpisode(t *testing.T) {
	const episodes = 12_100
	rides := vaults(t, "a-ride-with-as-long-a-name-as-is-allowed")
	large := multiplied(t, rides, episodes)
	must.OK(t, report.Write(large, report.NewTraces(rides)))
	if size := len(read(large.Folder, "report.html")); size >= 5e6 {
		t.Errorf("the first page has %d bytes", size)
	}
	page := open(large.Folder, "report.html")
	marks := append(page.one(t, ".seeds").all(".mark"), page.one(t, ".pager", "a").follow(t).all(".mark")...)
	if len(marks) != episodes {
		t.Fatalf("%d marks", len(marks))
	}
	last := marks[episodes-1]
	ways := last.follow(t).one(t, ".ways")
	says(t, ways.text(), "^Report Episodes .*"+strings.Split(last.attr("title"), ":")[0])
	if ways.all("a")[1].follow(t).attr("title") != last.attr("title") {
		t.Errorf("there is no way back to %s", last.attr("title"))
	}

	large.Episodes = large.Episodes[:10]
	large.Tally()
	must.OK(t, report.Write(large, report.NewTraces(rides)))
	if _, err := os.Stat(filepath.Join(large.Folder, "report-pages")); err == nil {
		t.Error("the pages of the larger report are still there")
	}
}
