package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
)

// A filled park holds finished runs, of which every second one is published.
type filled struct {
	*process
	runs    int
	bytes   int64
	cursors []string // of every page of its public results
}

// growth compares a park with one that holds ten times as much.
func (r *rig) growth(ctx context.Context, runs int) error {
	if runs/20 < r.clients {
		return fmt.Errorf("--runs must be at least %d, to have a run in play for each client", 20*r.clients)
	}
	small, err := r.fill(ctx, runs)
	if err != nil {
		return err
	}
	defer small.stop()
	large, err := r.fill(ctx, 10*runs)
	if err != nil {
		return err
	}
	defer large.stop()

	rows := []string{"work\tsmall\tlarge\tcost when large\tsmall/s\tlarge/s\tpeak memory"}
	for _, trial := range []struct {
		name  string
		share int // of the stored runs
		work  func(*filled) (work, error)
	}{
		{"a step, among stored runs", 1, func(f *filled) (work, error) { return riders(r.clients, rider{door: jsonDoor, url: f.url}), nil }},
		{"a page, among public results", 2, func(f *filled) (work, error) { return f.readPage, nil }},
		{"a step, among runs in play", 20, func(f *filled) (work, error) { return r.inPlay(ctx, f.url, f.runs/20) }},
	} {
		var works [2]work
		for side, f := range []*filled{small, large} {
			works[side], err = trial.work(f)
			if err != nil {
				return err
			}
		}
		c, err := r.compare(ctx, works[0], works[1])
		if err != nil {
			return err
		}
		var peaks [2]float64
		for side, f := range []*filled{small, large} {
			peaks[side], err = f.megabytes("VmHWM")
			if err != nil {
				return err
			}
		}
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%v\t%.0f\t%.0f\t%.0f and %.0f MB", trial.name,
			small.runs/trial.share, large.runs/trial.share, c, median(c.first), median(c.second), peaks[0], peaks[1]))
	}
	return printTable(append(rows, fmt.Sprintf("\nA stored run takes %d bytes.", (large.bytes-small.bytes)/int64(large.runs-small.runs))))
}

// fill stores runs in a new park, and starts it again, so that nothing of them is in its memory.
func (r *rig) fill(ctx context.Context, runs int) (*filled, error) {
	fmt.Fprintf(os.Stderr, "storing %d runs\n", runs)
	f, name := &filled{runs: runs}, fmt.Sprint(runs)
	park, err := r.park(ctx, name)
	if err != nil {
		return nil, err
	}
	var stored atomic.Int64
	err = r.times(ctx, runs, func(ctx context.Context) error { return storeRun(ctx, park.url, stored.Add(1)%2 == 0) })
	if err == nil {
		f.cursors, err = listCursors(ctx, park.url)
	}
	if park.stop(); err != nil {
		return nil, err
	}
	f.bytes, err = folderSize(filepath.Join(r.scratch, name))
	if err != nil {
		return nil, err
	}
	f.process, err = r.park(ctx, name)
	return f, err
}

func storeRun(ctx context.Context, url string, publish bool) error {
	reply, err := call(ctx, url+"/api/runs", `{"rideId":"bureaucracy"}`)
	if err != nil || !publish {
		return err
	}
	token, err := textAfter(reply, "/publish.html#")
	if err == nil {
		_, err = call(ctx, url+"/api/publications/consent", `{"publish":true,"token":"`+token+`"}`)
	}
	return err
}

func listCursors(ctx context.Context, url string) ([]string, error) {
	for cursors := []string{""}; ; {
		page, err := call(ctx, url+"/api/public-runs?cursor="+cursors[len(cursors)-1], "")
		if err != nil {
			return nil, err
		}
		next, last := textAfter(page, `"nextCursor":"`)
		if last != nil {
			return cursors, nil //nolint:nilerr // the last page has no cursor
		}
		cursors = append(cursors, next)
	}
}

func (f *filled) readPage(ctx context.Context) error {
	_, err := call(ctx, f.url+"/api/public-runs?cursor="+f.cursors[rand.N(len(f.cursors))], "") //nolint:gosec // any page will do
	return err
}

// inPlay returns riders that keep n runs in play, spread evenly over the ride's steps.
func (r *rig) inPlay(ctx context.Context, url string, n int) (work, error) {
	queue := make(chan *rider, n)
	var placed atomic.Int64
	err := r.times(ctx, n, func(ctx context.Context) (err error) {
		next := &rider{door: jsonDoor, url: url}
		for ahead := placed.Add(1) % int64(len(permit)+1); ahead > 0 && err == nil; ahead-- {
			err = next.next(ctx)
		}
		queue <- next
		return err
	})
	return inTurn(queue), err
}
