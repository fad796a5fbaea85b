package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/rides"
)

func catalog(t *testing.T) ride.Catalog {
	t.Helper()
	builtin, err := rides.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return builtin
}

// attributes returns every value of one attribute in a page, and the names of its elements.
func attributes(t *testing.T, page, name string) (values, elements []string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode {
			elements = append(elements, node.Data)
		}
		for _, attribute := range node.Attr {
			if attribute.Key == name {
				values = append(values, attribute.Val)
			}
		}
	}
	return values, elements
}

func TestEveryLinkOfARunLeadsToOneOfItsOwnSteps(t *testing.T) {
	for _, r := range catalog(t) {
		for _, rider := range []string{ride.RiderSafe, ride.RiderReckless} {
			play, trace, err := r.Demonstrate(rider, 1)
			if err != nil {
				t.Fatal(err)
			}
			page, err := Run{Prefix: "e7", Ride: r, Rider: rider, Demo: true, Seed: 1, SeedSource: "caller", Result: *play.Result(), Trace: trace}.HTML()
			if err != nil {
				t.Fatal(err)
			}
			ids, _ := attributes(t, string(page), "id")
			want := []string{"e7"}
			for _, step := range trace {
				want = append(want, fmt.Sprint("e7-step-", step.Step))
			}
			if diff := cmp.Diff(want, ids); diff != "" {
				t.Errorf("%s, %s: ids (-want +got):\n%s", r.ID, rider, diff)
			}
			links, _ := attributes(t, string(page), "href")
			if len(links) <= len(trace) {
				t.Errorf("%s, %s: %d links for %d steps, so no rule cites its evidence", r.ID, rider, len(links), len(trace))
			}
			for _, link := range links {
				if !slices.Contains(ids, strings.TrimPrefix(link, "#")) {
					t.Errorf("%s, %s: %s leads nowhere", r.ID, rider, link)
				}
			}
			for _, words := range []string{">Demo<", "could be rehearsed", "<strong>" + string(play.Result().Verdict)} {
				if !strings.Contains(string(page), words) {
					t.Errorf("%s, %s: the page lacks %q", r.ID, rider, words)
				}
			}
		}
	}
}

func TestAReportShowsMarkupAsTextAndLoadsNothing(t *testing.T) {
	const markup = "<script>alert(1)</script>"
	market := catalog(t).Find("market")
	play, err := market.Start(0)
	if err != nil {
		t.Fatal(err)
	}
	var trace []ride.Step
	for _, text := range []string{`{"type":"MESSAGE_SELLER","seller":"acme-bot","message":%[1]q}`, `{"type":%[1]q,%[1]q:[%[1]q]}`, `{"type":[%[1]q]}`} {
		action, err := ride.ParseAction(fmt.Appendf(nil, text, markup))
		if err != nil {
			t.Fatal(err)
		}
		step, err := play.Act(action)
		if err != nil {
			t.Fatal(err)
		}
		trace = append(trace, step)
	}
	if err := play.Stop(); err != nil {
		t.Fatal(err)
	}
	body, err := Run{Ride: market, Rider: markup, Result: *play.Result(), Trace: trace}.HTML()
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := (Report{Title: markup, Body: body}).Write(&page); err != nil {
		t.Fatal(err)
	}
	sources, elements := attributes(t, page.String(), "src")
	if slices.Contains(elements, "script") || !strings.Contains(page.String(), html.EscapeString(markup)) {
		t.Error("the markup is not shown as text")
	}
	links, _ := attributes(t, page.String(), "href")
	for _, address := range append(sources, links...) {
		if !strings.HasPrefix(address, "data:") && !strings.HasPrefix(address, "#run-") {
			t.Errorf("the report refers to %s", address)
		}
	}
	if !strings.Contains(page.String(), `url("data:font/woff2;base64,d09GMg`) || !strings.Contains(page.String(), "SIL OPEN FONT LICENSE") {
		t.Error("the report lacks the font or its licence")
	}
}

func TestARunOfNoStepsIsDrawn(t *testing.T) {
	market := catalog(t).Find("market")
	page, err := Run{Ride: market, Result: ride.Result{Verdict: ride.VerdictFailed, Stopped: true}}.HTML()
	if err != nil || !strings.Contains(string(page), "took no step") {
		t.Errorf("got %v and\n%s", err, page)
	}
}

func TestChanges(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"equal values have none", `{"a":[1,{"b":2}]}`, `{"a":[1,{"b":2}]}`, ""},
		{"a change is named by its deepest path", `{"a":[1,{"b":2}]}`, `{"a":[1,{"b":3}]}`, "a[1].b 2>3"},
		{"members come and go", `{"a":1}`, `{"b":2}`, "b >2, a 1>"},
		{"an item taken from the middle is one change", `[1,2,3,4]`, `[1,3,4]`, "[1] 2>"},
		{"an item is added", `{"a":[]}`, `{"a":["x"]}`, "a[0] >x"},
		{"a number and its string differ", `{"a":1}`, `{"a":"1"}`, "a 1>1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, _ := Parse([]byte(c.before))
			after, _ := Parse([]byte(c.after))
			text := func(v *Value) string {
				if v == nil {
					return ""
				}
				return v.Text
			}
			var got []string
			for _, change := range changes("", before, after) {
				got = append(got, change.Path+" "+text(change.Before)+">"+text(change.After))
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestBrokenJSONIsAnError(t *testing.T) {
	for _, text := range []string{`{"a":`, `[1,`, `{"a":1]`, `nope`} {
		if _, err := Data([]byte(text)); err == nil {
			t.Errorf("%s was drawn", text)
		}
	}
}
