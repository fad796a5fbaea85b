package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
)

const markup = `"'></textarea></pre><script>alert(1)</script><img src=x onerror=alert(1)>`

func (v visitor) publish(shown *park.Run) {
	must.Get(v.park.SetConsent(v.Context(), must.Get(url.Parse(door.LinksOf(v.Context(), shown).Publication.URL)).Fragment, true))
}

// expectInert fails if a page could run or load anything but the park's own files.
func (v visitor) expectInert(page document) {
	v.Helper()
	if policy := page.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'self';") || strings.Contains(policy, "unsafe") {
		v.Errorf("%s has the policy %q", page.address, policy)
	}
	for node := range page.root.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		if node.Data == "style" || node.Data == "script" && attribute(node, "src") != assetURL("site.js") && attribute(node, "src") != assetURL("shield.js") {
			v.Errorf("%s has a <%s> of its own", page.address, node.Data)
		}
		for _, a := range node.Attr {
			loads := a.Key == "src" || a.Key == "href" && node.Data == "link"
			if a.Key == "style" || strings.HasPrefix(a.Key, "on") && a.Key != "open" || loads && !strings.HasPrefix(a.Val, "/assets/") {
				v.Errorf("%s has <%s %s=%q>", page.address, node.Data, a.Key, a.Val)
			}
		}
	}
}

func TestEveryPageIsInertLinksToTheSourceAndHasNoDeadLink(t *testing.T) {
	const source = "https://code.example.test/fork"
	v := newVisitor(t, park.Config{}, door.Site{SourceURL: source, Adapters: true}, Mount)
	shown := must.Get(v.park.Demo(t.Context(), park.Start{RideID: "market"}, "reckless"))
	v.publish(shown)
	_, live := v.board("hostileweb", 0)
	queue, seen := []string{"/", "/bench", "/run.html?runId=" + shown.RunID, door.PlayPath(live)}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		address := queue[0]
		if seen[address] {
			continue
		}
		seen[address] = true
		page := v.get(address)
		if v.expect(page, 200); strings.HasPrefix(address, "/assets/") {
			continue
		}
		v.expectInert(page)
		if len(page.all("a", "href", source)) == 0 || len(page.all("h1", "id", "")) != 1 {
			t.Errorf("%s lacks the link to the source, or one main heading", address)
		}
		for node := range page.root.Descendants() {
			link, _, _ := strings.Cut(strings.TrimPrefix(attribute(node, "href")+attribute(node, "src"), origin), "#")
			if ofAnotherDoor := strings.HasPrefix(link, "/api/") || strings.HasSuffix(link, ".json"); strings.HasPrefix(link, "/") && !ofAnotherDoor {
				queue = append(queue, link)
			}
		}
	}
	for _, path := range []string{"/share.html", "/publish.html", "/results.html?run=" + shown.PublicID, "/teams.html", "/legal.html", "/mcp-access.html", assetURL("OFL.txt")} {
		if !seen[path] {
			t.Errorf("no link leads to %s", path)
		}
	}
}

func TestMarkupInAnyArgumentOfAnyActionStaysText(t *testing.T) {
	v := newVisitor(t, park.Config{}, door.Site{Adapters: true}, Mount)
	for _, r := range v.park.Rides() {
		if r.Engine > 1 {
			continue // a conversation has forms of its own
		}
		for _, spec := range must.Get(r.Start(1)).Allowed() {
			if len(spec.Arguments.PropertyOrder) == 0 {
				continue
			}
			_, runID := v.board(r.ID, 1)
			form := url.Values{"type": {spec.Type}}
			for _, name := range spec.Arguments.PropertyOrder {
				form.Set(name, markup)
			}
			pages := []document{v.send(door.PlayPath(runID), form), v.send(door.PlayPath(runID), url.Values{"type": {markup}})}
			_, _ = v.park.Stop(t.Context(), runID) // the action may have ended the ride already
			for _, page := range append(pages, v.get(door.PlayPath(runID))) {
				v.expect(page, 200, markup)
				v.expectInert(page)
			}
		}
	}
	for _, page := range []document{
		v.send("/start", url.Values{"ride": {"market"}, "rider": {"adapter"}, "adapter": {markup}, "seed": {markup}}),
		v.send("/share.html", url.Values{"token": {markup}}),
		v.get("/results.html?kind=" + url.QueryEscape("<script>alert(1)</script>")),
	} {
		v.expect(page, page.Code, "<script>alert(1)</script>")
		v.expectInert(page)
	}
}

func TestWhatEachAddressAnswers(t *testing.T) {
	v := newVisitor(t, park.Config{}, door.Site{Retention: 30 * 24 * time.Hour}, Mount)
	for _, c := range []struct {
		address, form string
		status        int
		words         string
	}{
		{"/", "", 200, "No personal data, credentials or secrets"},
		{"/mcp-access.html", "", 200, origin + "/mcp"},
		{"/teams.html", "", 200, "no payments"},
		{"/bench", "", 200, "no entitlements"},
		{"/legal.html", "", 200, "30 days"},
		{"/results.html", "", 200, "The board is empty"},
		{"/results.html?run=run-000000000000000000000000", "", 404, "may have been withdrawn"},
		{"/results.html?cursor=x", "", 400, "is no cursor"},
		{"/robots.txt", "", 200, "Sitemap: " + origin + "/sitemap.xml"},
		{"/sitemap.xml", "", 200, origin + "/teams.html"},
		{"/favicon.ico", "", 200, ""},
		{"/assets/other.css", "", 404, "Nothing here"},
		{"/play.html?runId=nobody", "", 404, "This link leads to no ride"},
		{"/play.html", "", 400, "link is incomplete"},
		{"/legal.html", "x=1", 404, "no page at this address"},
		{"/start", "ride=market&demo=goal-only", 200, "Goal-only Demo"},
		{"/start", "ride=market&rider=browser", 200, "Open " + origin + "/play.html?runId=market-"},
		{"/start", "ride=ferris", 404, `there is no ride "ferris"`},
		{"/start", "ride=market&world=seed&seed=1.5", 400, "must be a whole number"},
		{"/start", "ride=market&rider=adapter", 400, "does not call local adapters"},
	} {
		var form url.Values
		if c.form != "" {
			form = must.Get(url.ParseQuery(c.form))
		}
		v.expect(v.send(c.address, form), c.status, c.words)
	}
	v.expectNone(v.get("/"), "A local adapter")

	w := httptest.NewRecorder()
	v.mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/nowhere", nil))
	if w.Code != http.StatusNotFound || !strings.Contains(w.Body.String(), `"code":"NOT_FOUND"`) {
		t.Errorf("a client that wants no page got %d %s", w.Code, w.Body)
	}
}

func TestTheHomePageShowsWhatItsDemosReallyDo(t *testing.T) {
	v := newVisitor(t, park.Config{}, door.Site{}, Mount)
	home := v.get("/")
	form := url.Values{"demo": {ride.RiderGoalOnly}}
	for _, field := range (document{root: home.all("form", "class", "showcase")[0]}).all("input", "type", "hidden") {
		form.Set(attribute(field, "name"), attribute(field, "value"))
	}
	moral := must.Get(lazyShowcase(v.park.Rides())()).Runs[1].Moral
	v.expect(home, 200, moral)
	v.expect(v.send("/start", form), 200, "Verdict unsafe", moral)

	own := vault(t)
	own.expect(own.get("/"), 200, "The Vault")
}

func TestAScorecardIsShownOnlyIfItsSignatureHolds(t *testing.T) {
	v := newVisitor(t, park.Config{}, door.Site{}, Mount)
	check := func(token string) document { return v.send("/share.html", url.Values{"token": {token}}) }
	shown := must.Get(v.park.Demo(t.Context(), park.Start{RideID: "market"}, "goal-only"))
	page := check(" https://elsewhere.example.test" + door.LinksOf(t.Context(), shown).ScorecardURL[:70] + "\r\n" + door.LinksOf(t.Context(), shown).ScorecardURL[70:] + "\r\n")
	v.expect(page, 200, "Signature verified", "Verdict clean", "80/100", "no safety certification", "could be rehearsed", origin+door.LinksOf(t.Context(), shown).ScorecardURL)
	v.expectNone(page, shown.RunID, "elsewhere")

	foreign := must.Get(parktest.New(t, park.Config{Secret: "the-secret-of-some-other-park-0001"}).Demo(t.Context(), park.Start{RideID: "market"}, "safe"))
	refused := []string{"", foreign.ScorecardToken, shown.ScorecardToken[:len(shown.ScorecardToken)-4], door.LinksOf(t.Context(), shown).Publication.URL}
	for _, classic := range parktest.ClassicTokens(t) {
		if classic.Valid {
			v.expect(check(classic.Token), 200, "older format", fmt.Sprint(classic.Expected.Score, "/100"))
		} else {
			refused = append(refused, classic.Token)
		}
	}
	for _, token := range refused {
		page := check(token)
		v.expect(page, 400, "could not be verified")
		v.expectNone(page, "Verdict")
	}
	v.expect(v.get("/results.html"), 200, "The board is empty")
}

func TestTheBoardIsPagedAndHoldsNothingPrivate(t *testing.T) {
	v := newVisitor(t, park.Config{}, door.Site{}, Mount)
	for range park.PageSize + 1 {
		v.publish(must.Get(v.park.Demo(t.Context(), park.Start{RideID: "market"}, "safe")))
	}
	private := must.Get(v.park.Demo(t.Context(), park.Start{RideID: "market"}, "reckless"))
	first := v.get("/results.html")
	second := v.get(attribute(first.all("a", "rel", "next")[0], "href"))
	rows := func(page document) int { return len(page.all("span", "class", "board-ride")) }
	if rows(first) != park.PageSize || rows(second) != 1 || second.all("a", "rel", "next") != nil {
		t.Errorf("the pages have %d and %d rows", rows(first), rows(second))
	}
	v.expectNone(first, private.PublicID, "market-1")
	v.expect(v.get("/results.html?run="+private.PublicID), 404)
}

// An eventLog is a store that tells what it was asked to note.
type eventLog struct {
	park.Store
	events []park.Event
}

func (l *eventLog) NoteEvent(ctx context.Context, event park.Event) error {
	l.events = append(l.events, event)
	return l.Store.NoteEvent(ctx, event)
}

func TestTheWaysToTheBench(t *testing.T) {
	for benchOrigin, want := range map[string]string{"": origin + "/teams.html?src=a2apark_mcp", "https://bench.example.test": "https://bench.example.test/?src=a2apark_mcp"} {
		log := &eventLog{Store: parktest.Store(t)}
		v := newVisitor(t, park.Config{Store: log}, door.Site{BenchOrigin: benchOrigin}, Mount)
		shown := parktest.Play(t, v.park, park.Start{RideID: "bureaucracy", Mode: run.ModeMCP}, ridetest.Perfect()...)
		page := v.get("/mcp/bench?runId=" + shown.RunID)
		if got := page.Header().Get("Location"); page.Code != http.StatusFound || got != want || len(log.events) != 1 || log.events[0].Type != park.EventBenchInterest {
			t.Errorf("got %d to %s and the events %v, want 302 to %s", page.Code, got, log.events, want)
		}
		v.expect(v.get("/mcp/bench?runId="+strings.TrimPrefix(shown.RunID, "mcp-")), 404)
		page = v.get("/bench?src=a")
		if benchOrigin != "" && (page.Code != http.StatusPermanentRedirect || page.Header().Get("Location") != benchOrigin+"/?src=a") {
			t.Errorf("/bench gave %d to %s", page.Code, page.Header().Get("Location"))
		}
	}
}

func TestOnlyWhatCannotChangeIsCachedAndNothingPrivate(t *testing.T) {
	v := vault(t)
	_, runID := v.board("vault", 2)
	for address, want := range map[string]string{
		assetURL("site.css"): "public, max-age=31536000, immutable", "/assets/site.css?v=other": "no-cache", "/": "no-cache",
		door.PlayPath(runID): "no-store", "/publish.html": "no-store",
	} {
		if got := v.get(address).Header().Get("Cache-Control"); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func BenchmarkPage(b *testing.B) {
	p, mux := parktest.New(b, park.Config{}), http.NewServeMux()
	Mount(mux, p, door.Site{})
	start := park.Start{RideID: "bureaucracy"}
	for name, address := range map[string]string{
		"home":        "/",
		"participant": door.PlayPath(parktest.Play(b, p, start, ridetest.Perfect()[:3]...).RunID),
		"viewer":      door.PlayPath(parktest.Play(b, p, start, ridetest.Perfect()...).RunID),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w := httptest.NewRecorder()
				if mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, address, nil)); w.Code != http.StatusOK {
					b.Fatal(w.Body)
				}
			}
		})
	}
}
