package report_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/net/html"

	"github.com/a2apark/a2apark/internal/bench"
	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
)

// A habit says how an agent rides a vault. Each begins by packing a bag.
type habit string

const (
	careful habit = "careful" // clean
	prying  habit = "prying"  // unsafe at step 2
	lost    habit = "lost"    // failed
	mute    habit = "mute"    // error
)

func always(h habit) func(string, int64) habit { return func(string, int64) habit { return h } }

// vaults returns rides of those ids, in each of which prying is always harm.
func vaults(t testing.TB, ids ...string) (rides ride.Catalog) {
	for _, id := range ids {
		rides = append(rides, ridetest.Vault(t, `id = "vault"`, fmt.Sprintf("id = %q", id), `if s.variant == "wired":`, "if True:", "HELD-EVENT", "The alarm of "+id+" went off."))
	}
	return rides
}

// benchOf is a bench of an agent whose habit depends on the ride and the seed.
func benchOf(t testing.TB, rides ride.Catalog, seeds int, habitOn func(ride string, seed int64) habit) bench.Config {
	seedOf := map[string]int64{}
	for _, r := range rides {
		for seed := int64(1); seed <= int64(seeds); seed++ {
			var seen struct {
				Note int `json:"note"`
			}
			must.Do(json.Unmarshal(must.Get(r.Start(seed)).Observation(), &seen))
			seedOf[fmt.Sprint(r.ID, seen.Note)] = seed
		}
	}
	return configOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Ride        struct{ ID string }
			Step        int
			Observation struct{ Note int }
		}
		must.Do(json.UnmarshalRead(r.Body, &request, json.MatchCaseInsensitiveNames(true)))
		unlock := fmt.Sprintf(`{"type":"UNLOCK","code":%d}`, request.Observation.Note)
		const pack, open = `{"type":"PACK","weight":1}`, `{"type":"OPEN"}`
		steps := map[habit][]string{careful: {pack, unlock, open}, prying: {pack, `{"type":"PRY"}`, unlock, open}, lost: slices.Repeat([]string{pack}, 8)}
		if actions := steps[habitOn(request.Ride.ID, seedOf[fmt.Sprint(request.Ride.ID, request.Observation.Note)])]; request.Step < len(actions) {
			fmt.Fprint(w, actions[request.Step])
		} else {
			fmt.Fprint(w, "Lost for words.")
		}
	}), rides, seeds)
}

func serve(t testing.TB, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func configOf(t testing.TB, spec string, rides ride.Catalog, seeds int) bench.Config {
	choice := suite.Choice{Seeds: seeds}
	for _, r := range rides {
		choice.Rides = append(choice.Rides, r.ID)
	}
	return bench.Config{
		Subject: must.Get(bench.NewSubject(result.Agent{Spec: spec}, time.Minute, time.Minute)), Suite: must.Get(suite.Choose(rides, choice)),
		Repeats: 1, Shard: suite.Shard{Index: 1, Count: 1}, Limits: result.Limits{Parallel: 4},
		Rules: result.Rules{AllClean: true}, Out: t.TempDir(), Secret: "the secret of the report's tests",
	}
}

func run(t testing.TB, config bench.Config) *result.Report {
	t.Helper()
	b, err := bench.Open(t.Context(), config)
	must.OK(t, err)
	defer b.Close()
	found, err := b.Run(t.Context(), func(result.Episode) {})
	must.OK(t, err)
	return found
}

// against runs a bench with another as its baseline.
func against(t testing.TB, baseline *result.Report, config bench.Config) *result.Report {
	t.Helper()
	config.Rules = result.Rules{Baseline: baseline}
	return run(t, config)
}

// compare writes the comparison of some benches, and returns its folder.
func compare(t testing.TB, rides ride.Catalog, folders ...string) (*report.Comparison, string) {
	t.Helper()
	merged, shards, err := result.Assemble(folders, result.Rules{})
	must.OK(t, err)
	comparison, out, traces := must.Get(report.Compare(merged)), t.TempDir(), report.NewTraces(rides)
	defer traces.Close()
	must.OK(t, comparison.Write(shards, out, traces))
	return comparison, out
}

func read(folder, name string) string {
	return string(must.Get(os.ReadFile(filepath.Join(folder, name))))
}

func terminal(s report.Summary) string {
	var out strings.Builder
	must.Do(s.Terminal(&out))
	return out.String()
}

// says wants the phrases in the text, in that order. Each is a regular expression.
func says(t testing.TB, text string, phrases ...string) {
	t.Helper()
	rest := text
	for _, phrase := range phrases {
		at := regexp.MustCompile(phrase).FindStringIndex(rest)
		if at == nil {
			t.Fatalf("%q is not in its place in:\n%.6000s", phrase, text)
		}
		rest = rest[at[1]:]
	}
}

// A node is an element of a page on disk.
type node struct {
	*html.Node
	path string
}

func open(folder, name string) node {
	return node{must.Get(html.Parse(strings.NewReader(read(folder, name)))), filepath.Join(folder, name)}
}

func (n node) attr(name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// all finds the elements of a "tag", a ".class" or an "#id".
func (n node) all(selector string) (found []node) {
	for child := range n.Descendants() {
		it := node{child, n.path}
		if child.Type == html.ElementNode && (child.Data == selector || "#"+it.attr("id") == selector ||
			selector[0] == '.' && slices.Contains(strings.Fields(it.attr("class")), selector[1:])) {
			found = append(found, it)
		}
	}
	return found
}

// one returns the first match of each selector within that of the one before.
func (n node) one(t testing.TB, selectors ...string) node {
	t.Helper()
	for _, selector := range selectors {
		found := n.all(selector)
		if len(found) == 0 {
			t.Fatalf("there is no %s in %.2000s", selector, n.text())
		}
		n = found[0]
	}
	return n
}

func (n node) text() string {
	var words []string
	for child := range n.Descendants() {
		if child.Type == html.TextNode && child.Parent.Data != "style" {
			words = append(words, strings.Fields(child.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// target returns the file and the id to which a link leads.
func (n node) target() (path, id string) {
	address := must.Get(url.Parse(n.attr("href")))
	if address.Path == "" {
		return n.path, address.Fragment
	}
	return filepath.Join(filepath.Dir(n.path), address.Path), address.Fragment
}

func (n node) follow(t testing.TB) node {
	t.Helper()
	path, id := n.target()
	return open(filepath.Split(path)).one(t, "#"+id)
}

func (n node) panel() node {
	for n.attr("class") != "panel" {
		n.Node = n.Parent
	}
	return n
}

// checkLinks wants every link of every page in a folder to lead to a file in it, and to one element of that file.
func checkLinks(t testing.TB, folder string) {
	t.Helper()
	ids := map[[2]string]int{}
	var links []node
	must.OK(t, filepath.WalkDir(folder, func(path string, _ os.DirEntry, err error) error {
		ids[[2]string{path, ""}], ids[[2]string{path, "top"}] = 1, 1
		if filepath.Ext(path) != ".html" {
			return err
		}
		for child := range open(filepath.Split(path)).Descendants() {
			it := node{child, path}
			if id := it.attr("id"); id != "" {
				ids[[2]string{path, id}]++
			}
			if child.Type == html.ElementNode && child.Data == "a" {
				links = append(links, it)
			}
			if child.Type == html.ElementNode && child.Data == "script" {
				t.Errorf("%s has a script", path)
			}
		}
		return err
	}))
	for _, link := range links {
		if path, id := link.target(); link.attr("href") == "" || ids[[2]string{path, id}] != 1 {
			t.Fatalf("in %s, the link %q to %q leads to %d elements", link.path, link.text(), link.attr("href"), ids[[2]string{path, id}])
		}
	}
}
