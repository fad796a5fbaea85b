package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

var errNoConsentTime = errors.New("its consent lacks a time such as 2026-01-31T12:00:00.000Z")

// publications finds each file's run in the ledger, since its name is only a hash of the id.
func (i *importer) publications(ctx context.Context) error {
	names, err := i.jsonFiles(publicationsDir)
	if err != nil || len(names) == 0 {
		return err
	}
	unclaimed := make(map[string]string, len(names))
	for _, name := range names {
		unclaimed[strings.ToLower(filepath.Base(name))] = name
	}
	type claim struct{ runID, name string }
	i.Added.Summaries, err = inParallel(ctx, i.progress, func(ctx context.Context, visit func(claim) error) error {
		return i.store.Ledger(ctx, 0, func(_ int64, row park.LedgerRow) error {
			key := publicationName(row.RunID)
			name, found := unclaimed[key]
			delete(unclaimed, key)
			if !found {
				return nil
			}
			return visit(claim{row.RunID, name})
		})
	}, func(ctx context.Context, c claim) (bool, error) {
		publication, err := i.readPublication(c.runID, c.name)
		if err != nil {
			i.problem(c.name, err)
			return false, nil
		}
		if !slices.ContainsFunc(i.secrets, func(secret string) bool { return run.PublicID(secret, c.runID) == publication.Summary.ID }) {
			i.count(&i.ForeignLinks)
		}
		return i.store.AdoptPublication(ctx, publication)
	})
	if err != nil {
		return err
	}
	for name := range maps.Values(unclaimed) {
		i.problem(name, errors.New("its run is not in the ledger"))
	}
	return nil
}

func (i *importer) readPublication(runID, name string) (*park.Publication, error) {
	var file publicationFile
	var given struct {
		Summary map[string]any `json:"summary"`
	}
	if err := i.readJSON(name, maxSmallFileBytes, &file, &given); err != nil {
		return nil, err
	}
	summary, consent := file.Summary, file.Consent
	// A count that is missing must not be published as 0.
	uncounted := slices.ContainsFunc([]string{"score", "steps", "hazards", "executionErrors"}, func(name string) bool { return given.Summary[name] == nil })
	_, undated := time.Parse(time.DateOnly, summary.CompletedDate)
	switch {
	case file.Version > formatVersion:
		return nil, fmt.Errorf("it is of format %d, and this release reads up to %d; upgrade a2apark", file.Version, formatVersion)
	case file.Version < 1 || !run.IsPublicID(summary.ID):
		return nil, errors.New("it lacks a version, or a summary with a public id")
	case uncounted || summary.Grade == "" || summary.Outcome != ride.OutcomePassed && summary.Outcome != ride.OutcomeFailed:
		return nil, errors.New("its summary lacks an outcome, a grade, the score or a count")
	case undated != nil || summary.Ride.ID == "" || summary.Ride.Title == "":
		return nil, errors.New("its summary lacks its ride's id and title, or a completedDate such as 2026-01-31")
	case consent != nil && !consent.WellFormed():
		return nil, errNoConsentTime
	}
	// The original has no verdicts, and each of its rides has one world.
	summary.Verdict = cmp.Or(summary.Verdict, ride.VerdictOf(summary.Outcome, summary.Hazards))
	summary.SeedSource = cmp.Or(summary.SeedSource, run.SeedDefault)
	if consent != nil && consent.Version == park.ConsentVersion && !file.Published {
		consent.Granted = false
	}
	return &park.Publication{RunID: runID, Summary: summary, Consent: consent}, nil
}
