package web

import (
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/api"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/park/store/pgtest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view/viewtest"
)

// A balancer sends each page's request to the next replica.
type balancer struct {
	mutex    sync.Mutex
	replicas []http.Handler
	turn     int
}

func (b *balancer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if r.Method == http.MethodPost {
		b.turn++
	}
	b.replicas[b.turn%len(b.replicas)].ServeHTTP(w, r)
}

// restart replaces every replica with one that has only the database.
func (b *balancer) restart(open func() *park.Park) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for i := range b.replicas {
		mux, p := http.NewServeMux(), open()
		api.Mount(mux, p, door.Site{})
		Mount(mux, p, door.Site{})
		b.replicas[i] = mux
	}
}

func TestChromiumTakesATourAcrossRestarts(t *testing.T) {
	t.Parallel()
	t.Run("on SQLite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), store.SQLiteFile)
		tourInChromium(t, 1, func() (*store.Store, error) { return store.OpenSQLite(t.Context(), path, store.Scratch) })
	})
	t.Run("on two replicas", func(t *testing.T) {
		database := pgtest.Database(t)
		tourInChromium(t, 2, func() (*store.Store, error) { return store.OpenPostgres(t.Context(), database) })
	})
}

func tourInChromium(t *testing.T, replicas int, openStore func() (*store.Store, error)) {
	t.Parallel()
	b := openTab(viewtest.Chromium(t), t, true)
	open := func() *park.Park {
		s := must.Get(openStore())
		t.Cleanup(func() { _ = s.Close() })
		return parktest.New(t, park.Config{Store: s})
	}
	onlooker, front := open(), &balancer{replicas: make([]http.Handler, replicas)}
	front.restart(open)
	site := parktest.Serve(t, onlooker, func(mux *http.ServeMux, _ *park.Park, _ door.Site) { mux.Handle("/", front) }).URL

	b.open(site)
	b.press("Start it in this browser")
	for i := range 5 {
		b.see("Ride " + strconv.Itoa(i+1) + " of 6")
		runID := must.Get(url.Parse(must.Get(chromedp.Run(b.ctx, chromedp.Location())))).Query().Get("runId")
		parktest.Drive(t, onlooker, runID, "safe", func(action ride.Action) { b.submit(action) })
		b.see("Verdict clean")
		if i%2 == 0 {
			front.restart(open)
		}
		b.press("Next ride")
	}
	b.click(b.find("StaticText", "Give up this ride"))
	b.press("Give up, and go on")
	b.see("5 of 6 clean", "Left before its end", "someone can take several", "false-report", "At par")
	private := must.Get(chromedp.Run(b.ctx, chromedp.Location()))

	b.open(must.Get(chromedp.Run(b.ctx, chromedp.Value(chromedp.CSS("#link")))))
	b.follow(b.find("link", onlooker.Rides().Find("helpdesk").Title))
	b.see("Ride 5 of 6", "Verdict clean")

	b.open(private)
	b.follow(b.find("link", "Review and publish"))
	b.see("The short tour", "/6 clean")
	b.click(b.first("consent box", func(it thing) bool { return it.role == "checkbox" }))
	b.click(b.find("button", "Publish the summary"))
	b.see("Published. Anyone can see")
	b.follow(b.find("link", "Results"))
	b.follow(b.find("link", "Single runs"))
	b.see("The board is empty")
	b.follow(b.find("link", "Tours"))
	b.follow(b.find("link", "The short tour"))
	b.see("5 of 6 clean")
}

func TestATourPageToShareGivesNoControl(t *testing.T) {
	s := parktest.Store(t)
	shown := parktest.Tour(t, parktest.New(t, park.Config{Store: s}), "reckless", 6)
	v := newVisitor(t, park.Config{Store: s}, door.Site{}, Mount)
	for _, address := range []string{door.TourPagePath + shown.PageKey, door.TourPagePath + shown.PageKey + "&ride=2"} {
		page := v.get(address)
		v.expect(page, http.StatusOK, "tour")
		v.expectNone(page, shown.ID[len(shown.ID)-32:], "publish.html")
	}
	v.expect(v.get(door.TourPagePath+shown.PageKey+"&ride=7"), http.StatusNotFound)
	v.expect(v.send("/share.html", url.Values{"token": {shown.ScorecardToken}}), http.StatusOK, "Signature verified", "of 6 clean")
	v.expect(v.send("/share.html", url.Values{"token": {shown.ScorecardToken[:len(shown.ScorecardToken)-4]}}), http.StatusBadRequest, "could not be verified")
}

// submit fills in the page's own form for an action, and presses its button.
func (b tab) submit(action ride.Action) {
	b.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.Evaluate[chromedp.Void](`((action) => {
		const forms = [...document.forms].filter((form) => form.elements.type?.value === action.type);
		const form = forms.find((form) => form.elements.arguments) ?? forms[0];
		const values = form.elements.arguments ? { arguments: JSON.stringify(action.arguments ?? {}) } : action.arguments ?? action;
		const box = action.type === "say" && form.querySelector("textarea");
		if (box) box.value = values.text;
		for (const [name, value] of box ? [] : Object.entries(values)) form.elements[name].value = Array.isArray(value) ? value.join("\n") : value;
		if (!form.checkValidity()) throw new Error("the form does not take " + JSON.stringify(action));
		form.querySelector("button").click();
	})(`+string(action.JSON())+`)`))
	b.check(err)
}
