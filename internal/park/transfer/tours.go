package transfer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
	"github.com/a2apark/a2apark/internal/run/verify"
)

// A tourFile is one file of tours/.
type tourFile struct {
	Version int           `json:"version"`
	Tour    *tour.Record  `json:"tour"`
	Consent *park.Consent `json:"consent"`
	// Sources are those of the rides that the tour has yet to reach.
	Sources []string `json:"rideSources,omitempty"`
}

// tours notes the runs that each tour has reached, since the park may move one on meanwhile.
func (e *exporter) tours(ctx context.Context) error {
	e.reached = map[string]bool{}
	return e.store.Tours(ctx, func(record *tour.Record) error {
		file := tourFile{Version: formatVersion, Tour: record}
		for i, planned := range record.Plan.Rides {
			if i <= len(record.Results) {
				e.reached[record.RunID(i)] = true
				continue
			}
			source, err := e.store.RideSource(ctx, planned.RideDigest)
			if err != nil {
				return fmt.Errorf("the tour %s: %w", record.ID, err)
			}
			file.Sources = append(file.Sources, source)
		}
		if record.Finished() {
			publication, err := e.store.LoadPublication(ctx, record.ID)
			if err != nil {
				return fmt.Errorf("the tour %s: %w", record.ID, err)
			}
			file.Consent = publication.Consent
		}
		e.Tours++
		return e.writeJSON(filepath.Join(toursDir, record.ID+".json"), file)
	})
}

func (i *importer) tours(ctx context.Context) error {
	names, err := i.jsonFiles(toursDir)
	for n := 0; err == nil && n < len(names); n++ {
		err = i.tour(ctx, names[n])
	}
	return err
}

func (i *importer) tour(ctx context.Context, name string) error {
	file, rides, err := i.readTour(name)
	if err != nil {
		i.problem(name, err)
		return nil
	}
	for _, rules := range rides {
		if err := i.store.SaveRide(ctx, rules.Digest, rules.Source); err != nil {
			return err
		}
	}
	added, err := i.store.AdoptTour(ctx, file.Tour)
	if added {
		i.Added.Tours++
	}
	if err != nil || !file.Tour.Finished() {
		return err
	}
	publication := park.TourPublication(file.Tour)
	publication.Consent = file.Consent
	_, err = i.store.AdoptPublication(ctx, publication)
	return err
}

func (i *importer) readTour(name string) (file tourFile, toCome []*ride.Ride, _ error) {
	if err := i.readJSON(name, verify.MaxFileBytes, &file); err != nil {
		return file, nil, err
	}
	switch {
	case file.Version > formatVersion:
		return file, nil, fmt.Errorf("it is of format %d, and this release reads up to %d; upgrade a2apark", file.Version, formatVersion)
	case file.Tour == nil || !file.Tour.WellFormed():
		return file, nil, errors.New("it holds no whole tour")
	case file.Consent != nil && !file.Consent.WellFormed():
		return file, nil, errNoConsentTime
	}
	for n, result := range file.Tour.Results {
		replayed, known := i.tourEndings.Load(file.Tour.RunID(n))
		if known && !result.Is(replayed.(*run.Ending)) {
			return file, nil, fmt.Errorf("its result for ride %d is not that of the run, so it was altered", n+1)
		}
	}
	for _, source := range file.Sources {
		rules, err := ride.Load("rideSources", []byte(source))
		if err != nil {
			return file, nil, err
		}
		toCome = append(toCome, rules)
	}
	return file, toCome, nil
}
