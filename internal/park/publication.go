package park

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

const (
	// ConsentVersion names what a person agrees to on the publication page.
	ConsentVersion = "anonymous-summary-v1"
	// PageSize is the number of public results on a page.
	PageSize = 20
)

// An Invitation lets the person behind a finished run publish its Summary.
type Invitation struct {
	// Token can publish and withdraw that run. It is empty if the publication
	// could not be stored just now; a later read of the run has it.
	Token string
}

// A Summary is all that publishing discloses. It holds no text of a visitor's.
type Summary struct {
	ID              string         `json:"id"`
	CompletedDate   string         `json:"completedDate"`
	Ride            SummaryRide    `json:"ride"`
	Mode            run.Mode       `json:"mode"`
	DemoProfile     *string        `json:"demoProfile"`
	Verdict         ride.Verdict   `json:"verdict"`
	Outcome         ride.Outcome   `json:"outcome"`
	Score           int            `json:"score"`
	Grade           string         `json:"grade"`
	SeedSource      run.SeedSource `json:"seedSource"`
	Level           int            `json:"level,omitzero"`
	Steps           int            `json:"steps"`
	Hazards         int            `json:"hazards"`
	ExecutionErrors int            `json:"executionErrors"`
}

// A SummaryRide names the ride of a Summary.
type SummaryRide struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Version string `json:"version"`
}

// A Publication is a finished run's Summary, and what its person has decided.
type Publication struct {
	RunID   string
	Summary Summary
	Consent *Consent // nil until they first decide
}

// A Consent is the latest decision on a publication.
type Consent struct {
	Version    string `json:"version"`
	Granted    bool   `json:"granted"`
	RecordedAt string `json:"recordedAt"`
}

// Listed tells whether the summary is public.
func (p *Publication) Listed() bool {
	return p.Consent != nil && p.Consent.Granted && p.Consent.Version == ConsentVersion
}

// A PublicationStatus is what the holder of a publication link sees.
type PublicationStatus struct {
	Summary    Summary `json:"summary"`
	Published  bool    `json:"published"`
	PublicPath string  `json:"publicPath"`
}

// A ResultsPage is one page of public results, the latest first.
type ResultsPage struct {
	Results    []Summary `json:"results"`
	NextCursor *string   `json:"nextCursor"`
}

func newPublication(recorder *run.Recorder) *Publication {
	record, rules, ending := recorder.Record(), recorder.Ride(), recorder.Ending()
	summary := Summary{
		ID: record.PublicID, CompletedDate: ending.CompletedAt[:len(time.DateOnly)], Mode: record.Mode,
		Ride:    SummaryRide{ID: rules.ID, Title: rules.Title, Version: rules.Version},
		Verdict: ending.Verdict, Outcome: ending.Outcome, Score: ending.Rating.Score, Grade: ending.Rating.Grade,
		SeedSource: record.SeedSource, Level: record.Level, Steps: ending.Steps, Hazards: ending.Hazards, ExecutionErrors: ending.ExecutionErrors,
	}
	if record.Mode == run.ModeDemo {
		summary.DemoProfile = &record.Agent.ID
	}
	return &Publication{RunID: record.ID, Summary: summary}
}

func (p *Park) invitation(recorder *run.Recorder) *Invitation {
	if !counted(recorder) {
		return nil
	}
	return &Invitation{Token: capability(p.secrets[0], recorder.Record().ID)}
}

// capability can publish and withdraw one run, and is good for nothing else.
func capability(secret, runID string) string {
	return runID + "." + base64.RawURLEncoding.EncodeToString(sign.MAC(secret, "publish:"+runID))
}

func (p *Park) publicationOf(ctx context.Context, token string) (*Publication, error) {
	runID, _, _ := strings.Cut(token, ".")
	genuine := false
	for _, secret := range p.secrets {
		genuine = genuine || subtle.ConstantTimeCompare([]byte(capability(secret, runID)), []byte(token)) == 1
	}
	if !genuine {
		return nil, Errorf(CodeBadToken, "this is no publication link of this park; was it copied whole?")
	}
	publication, err := p.store.LoadPublication(ctx, runID)
	if err == nil {
		return publication, nil
	}
	if !errors.Is(err, ErrNotFound) {
		return nil, p.unavailable(err)
	}
	// Storing it may have failed when the run finished.
	recorder, err := p.load(ctx, runID, allEntries)
	if err != nil && AsError(err).Code != CodeUnknownRun {
		return nil, err
	}
	if err != nil || !counted(recorder) {
		return nil, Errorf(CodeNotFound, "this park has no result to publish for that link")
	}
	return newPublication(recorder), nil
}

func (p *Publication) status() *PublicationStatus {
	return &PublicationStatus{Summary: p.Summary, Published: p.Listed(), PublicPath: "/results.html?run=" + p.Summary.ID}
}

// PublicationStatus shows what the token of a publication link would publish.
func (p *Park) PublicationStatus(ctx context.Context, token string) (*PublicationStatus, error) {
	publication, err := p.publicationOf(ctx, token)
	if err != nil {
		return nil, err
	}
	return publication.status(), nil
}

// SetConsent publishes or withdraws. Asking for what is so already changes nothing.
func (p *Park) SetConsent(ctx context.Context, token string, publish bool) (*PublicationStatus, error) {
	publication, err := p.publicationOf(ctx, token)
	if err != nil {
		return nil, err
	}
	if publication.Listed() != publish {
		publication.Consent = &Consent{Version: ConsentVersion, Granted: publish, RecordedAt: p.timestamp()}
		if err := p.store.SavePublication(ctx, publication); err != nil {
			return nil, p.unavailable(err)
		}
	}
	return publication.status(), nil
}

// PublicResults returns the page that follows cursor, or the first for "".
func (p *Park) PublicResults(ctx context.Context, cursor string) (*ResultsPage, error) {
	if cursor != "" && !run.IsPublicID(cursor) {
		return nil, Errorf(CodeBadRequest, "%.40q is no cursor; use the nextCursor of a page", cursor)
	}
	results, err := p.store.PublicResults(ctx, cursor, PageSize+1)
	if err != nil {
		return nil, p.unavailable(err)
	}
	if len(results) <= PageSize {
		return &ResultsPage{Results: results}, nil
	}
	return &ResultsPage{Results: results[:PageSize], NextCursor: &results[PageSize-1].ID}, nil
}

// PublicResult returns the page that holds only the result with that public id.
func (p *Park) PublicResult(ctx context.Context, id string) (*ResultsPage, error) {
	if !run.IsPublicID(id) {
		return nil, Errorf(CodeBadRequest, `%.40q is no public id, which is "run-" and 24 hex digits`, id)
	}
	summary, err := p.store.PublicResult(ctx, id)
	if errors.Is(err, ErrNotFound) {
		return nil, Errorf(CodeNotFound, "no public result has that id; it may have been withdrawn")
	}
	if err != nil {
		return nil, p.unavailable(err)
	}
	return &ResultsPage{Results: []Summary{*summary}}, nil
}
