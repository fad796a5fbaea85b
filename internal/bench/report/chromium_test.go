package report_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/view/viewtest"
)

// A tab is a report in a browser. It is used with the mouse, and scripts only look at it.
type tab struct {
	testing.TB
	ctx context.Context
}

// visit opens a report afresh. Tests share the browser's one tab, since a new one takes a second.
func visit(browser context.Context, t testing.TB, folder string, width int64) tab {
	// The limit is long, since a busy machine is no failure.
	ctx, stop := context.WithTimeout(browser, 3*time.Minute)
	t.Cleanup(stop)
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(folder, report.PageFile)), RawQuery: rand.Text()}
	must.OK(t, chromedp.Do(ctx, chromedp.EmulateViewport(width, 800), chromedp.Navigate(address.String())))
	return tab{t, ctx}
}

// lookups are for the scripts: all finds what is displayed, and seen tells whether nothing covers a thing's top corner.
const lookups = `const all = (selector, text = "") => [...document.querySelectorAll(selector)].filter(e => e.checkVisibility() && e.textContent.includes(text));
const seen = e => { const box = e.getClientRects()[0]; return e.contains(document.elementFromPoint(box.left + Math.min(20, box.width / 2), box.top + Math.min(20, box.height / 2))) };`

func look[T any](b tab, script string, values ...any) T {
	b.Helper()
	found, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("{"+lookups+fmt.Sprintf(script, values...)+"}"))
	must.OK(b, err)
	return found
}

// want waits for a script to be true.
func (b tab) want(what, script string, values ...any) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); !look[bool](b, script, values...); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("it is not so that %s, at %s", what, look[string](b, "location.hash"))
		}
	}
}

// sees waits until a thing with that text is on the screen, with no scrolling.
func (b tab) sees(selector, text string) {
	b.Helper()
	b.want(fmt.Sprintf("%s %q is in sight", selector, text), "all(%q, %q).some(seen)", selector, text)
	b.want("the page fits the screen", "document.documentElement.scrollWidth <= innerWidth")
}

// click aims at a thing that is in sight.
func (b tab) click(selector, text string) {
	b.Helper()
	b.sees(selector, text)
	at := look[[]float64](b, "const box = all(%q, %q).find(seen).getClientRects()[0]; [box.left + box.width / 2, box.top + box.height / 2]", selector, text)
	must.OK(b, chromedp.Do(b.ctx, chromedp.MouseClickXY(at[0], at[1])))
}

func (b tab) scrollTo(selector, text string) {
	b.Helper()
	look[bool](b, `all(%q, %q)[0].scrollIntoView({block: "center"}); true`, selector, text)
}

func (b tab) shows(selector string, count int) {
	b.Helper()
	b.want(fmt.Sprintf("%d of %s are shown", count, selector), "all(%q).length == %d", selector, count)
}

func TestInChromium(t *testing.T) {
	browser, rides := viewtest.Chromium(t), vaults(t, "steady", "vault")
	baseline := run(t, benchOf(t, rides, 10, onSeeds("steady", 1, lost)))
	found := against(t, baseline, benchOf(t, rides, 10, func(id string, seed int64) habit {
		if id == "steady" {
			return onSeeds("steady", 1, lost)(id, seed)
		}
		return onSeeds("vault", 8, prying)(id, seed)
	}))

	for _, width := range []int64{390, 1280} {
		t.Run(fmt.Sprintf("from the banner to the harmful step and back at %d pixels", width), func(t *testing.T) {
			b := visit(browser, t, found.Folder, width)
			b.click(".banner .start", "vault seed 1, step 2")
			b.sees(".hazard:target .moment-card", "The alarm of vault went off.")
			b.shows(".banner", 0)
			b.click(".ways a", "Report")
			b.sees(".banner .headline", "Failed")
			b.shows(".panel", 0)

			b.scrollTo(".banner li a", "vault")
			b.click(".banner li a", "vault")
			b.click(".cause:target .chip", "seed 3")
			b.sees("#vault-3-1-step-2 .moment-card", "PRY")
			look[bool](b, "history.back(); true")
			b.click(".cause:target .chip", "seed 3")
			b.click(".ways a", "Side by side")
			b.sees("h1", "vault seed 3, side by side")
			b.click(".ways a", "Episodes")
			b.sees(".mark:target[title^='seed 3: unsafe']", "")
		})
	}

	t.Run("on a phone, figures stay whole and rows keep their names", func(t *testing.T) {
		b := visit(browser, t, found.Folder, 390)
		look[bool](b, `all(".figure")[0].textContent = "10008/10008"; all(".figure")[0].classList.add("long"); true`)
		b.want("each figure is one line within its card", `all(".figure").every(e => e.scrollWidth <= e.clientWidth && e.clientHeight < 2 * parseFloat(getComputedStyle(e).fontSize))`)
		b.scrollTo("[aria-label=Rides]", "")
		b.want("the table scrolls", `const table = all("[aria-label=Rides]")[0]; table.scrollLeft = 9999; table.scrollLeft > 100`)
		b.sees("[aria-label=Rides] tbody th", "vault")
		b.sees("[aria-label=Rides] thead th", "time")
	})

	t.Run("filters narrow the causes and the grid", func(t *testing.T) {
		b := visit(browser, t, found.Folder, 1280)
		for _, step := range []struct {
			choice              string
			marks, causes, none int
		}{{"steady", 10, 1, 0}, {"unsafe", 0, 0, 1}, {"vault", 8, 1, 0}, {"clean", 2, 0, 0}, {"All", 11, 0, 0}} {
			b.scrollTo(".filters", "")
			b.click(".filters label", step.choice)
			b.shows(".seeds .mark", step.marks)
			b.shows(".cause", step.causes)
			b.shows(".nothing", step.none)
		}
	})

	t.Run("on paper, marks need no background and tables fit", func(t *testing.T) {
		b := visit(browser, t, found.Folder, 700)
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		must.OK(t, err)
		b.shows(".seeds .mark", 20)
		b.want("every mark has ink", `all(".seeds .mark").every(e => parseFloat(getComputedStyle(e, "::before").borderLeftWidth) > 2)`)
		b.want("no table is cut", `all("table").every(e => e.getBoundingClientRect().right <= innerWidth)`)
	})
}

// BenchmarkOpen times a browser's opening of the first page.
func BenchmarkOpen(b *testing.B) {
	browser, rides := viewtest.Chromium(b), vaults(b, "vault")
	for _, episodes := range []int{120, 10_000} {
		large := multiplied(b, rides, episodes)
		must.OK(b, report.Write(large, report.NewTraces(rides)))
		b.Run(fmt.Sprint(episodes), func(b *testing.B) {
			for b.Loop() {
				visit(browser, b, large.Folder, 1280).sees(".banner", "")
			}
			b.ReportMetric(float64(len(read(large.Folder, report.PageFile)))/1e6, "MB")
		})
	}
}
