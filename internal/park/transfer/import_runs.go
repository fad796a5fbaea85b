package transfer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
	"github.com/a2apark/a2apark/internal/run/verify"
)

// A runFile is what an import reads of one.
type runFile struct {
	FormatVersion int            `json:"formatVersion"`
	Protocol      string         `json:"protocol"`
	RunID         string         `json:"runId"`
	CreatedAt     string         `json:"createdAt"`
	Agent         run.Agent      `json:"agent"`
	SeedSource    run.SeedSource `json:"seedSource"`
	RideDigest    string         `json:"rideDigest"`
	RideSource    string         `json:"rideSource"`
	Trace         []ride.Step    `json:"trace"`
	Stored        *stored        `json:"stored"`
	run.Ending
}

func (i *importer) runs(ctx context.Context) error {
	classic, err := i.jsonFiles(classicRunsDir)
	if err != nil {
		return err
	}
	names, err := i.jsonFiles(runsDir)
	if err != nil {
		return err
	}
	i.ClassicRuns = len(classic)
	i.Added.Runs, err = inParallel(ctx, i.progress, func(_ context.Context, visit func(string) error) (err error) {
		for n := 0; err == nil && n < len(names); n++ {
			err = visit(names[n])
		}
		return err
	}, i.run)
	return err
}

func (i *importer) run(ctx context.Context, name string) (added bool, _ error) {
	var file runFile
	err := i.readJSON(name, verify.MaxFileBytes, &file)
	if file.FormatVersion == 0 && file.Protocol != "" && file.RideDigest == "" {
		i.count(&i.ClassicRuns)
		return false, nil
	}
	var record *run.Record
	var rules *pinnedRide
	if err == nil {
		record, rules, err = i.rebuild(&file)
	}
	if err != nil {
		i.problem(name, err)
		return false, nil
	}
	if erased, err := i.store.Erased(ctx, record.ID); erased || err != nil {
		return false, err
	}
	if err := rules.save(ctx, i); err != nil {
		return false, err
	}
	if err := i.store.CreateRun(ctx, record, park.Completion{}); !errors.Is(err, park.ErrConflict) {
		return err == nil, err
	}
	return i.extend(ctx, name, record)
}

// extend adds the steps that a run has taken since an earlier export.
func (i *importer) extend(ctx context.Context, name string, record *run.Record) (bool, error) {
	here, err := i.store.LoadRun(ctx, record.ID)
	if err != nil {
		return false, err
	}
	shared := min(len(here.Entries), len(record.Entries))
	if !slices.EqualFunc(here.Entries[:shared], record.Entries[:shared], run.Entry.SameStep) {
		i.problem(name, errors.New("the run has taken other steps here, which stand"))
		return false, nil
	}
	for n := shared; err == nil && n < len(record.Entries); n++ {
		err = i.store.AppendEntry(ctx, record.ID, n+1, record.Entries[n], park.Completion{})
	}
	return shared < len(record.Entries), err
}

func (i *importer) rebuild(file *runFile) (*run.Record, *pinnedRide, error) {
	switch {
	case file.FormatVersion > run.FileVersion:
		return nil, nil, fmt.Errorf("it is of format %d, and this release reads up to %d; upgrade a2apark", file.FormatVersion, run.FileVersion)
	case file.Stored == nil:
		return nil, nil, errors.New(`it has no "stored", so it is not from 'admin export'`)
	case file.Stored.TourID != "" && !tour.IsID(file.Stored.TourID):
		return nil, nil, errors.New("its tourId is malformed")
	}
	source := cmp.Or(file.RideSource, file.Stored.RideSource)
	known, _ := i.rides.LoadOrStore(source, &pinnedRide{load: sync.OnceValues(func() (*ride.Ride, error) { return ride.Load("rideSource", []byte(source)) })})
	pinned := known.(*pinnedRide)
	rules, err := pinned.load()
	if err == nil && rules.Digest != file.RideDigest {
		err = errors.New("its rideSource is not the one that its rideDigest names")
	}
	if err != nil {
		return nil, nil, err
	}
	var stoppedAt string
	if file.Stopped {
		stoppedAt = file.CompletedAt
	}
	record, ending, err := run.Rebuild(run.Record{
		ID: file.RunID, PublicID: file.Stored.PublicID, CreatedAt: file.CreatedAt, Mode: file.Stored.Mode, TourID: file.Stored.TourID,
		Agent: file.Agent, Seed: file.Stored.Seed, SeedSource: file.SeedSource, Level: file.Level,
	}, rules, file.Trace, file.Stored.Retries, stoppedAt)
	if err != nil {
		return nil, nil, err
	}
	if ending == nil {
		ending = &run.Ending{Result: ride.Result{Outcome: ride.OutcomeInProgress, Level: file.Level}}
	}
	replayed, _ := json.Marshal(ending) // both are plain data
	claimed, _ := json.Marshal(&file.Ending)
	if !bytes.Equal(replayed, claimed) {
		return nil, nil, errors.New("its steps do not replay to its result, so it was altered")
	}
	if record.TourID != "" {
		i.tourEndings.Store(record.ID, ending)
	}
	return record, pinned, nil
}

// A pinnedRide is loaded and stored once, however many runs name it.
type pinnedRide struct {
	load    func() (*ride.Ride, error)
	once    sync.Once
	saveErr error
}

func (p *pinnedRide) save(ctx context.Context, i *importer) error {
	p.once.Do(func() {
		rules, _ := p.load() // it has loaded before
		p.saveErr = i.store.SaveRide(ctx, rules.Digest, rules.Source)
	})
	return p.saveErr
}
