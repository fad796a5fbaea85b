package park

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
)

const (
	// ConsentVersion names what a person agrees to on the publication page.
	ConsentVersion = "anonymous-summary-v1"
	// WithdrawnByOperator stands for the version of a consent that the operator has ended, for good.
	WithdrawnByOperator = "withdrawn-by-operator"
	// PageSize is the number of public results on a page.
	PageSize = 20
)

// An Invitation lets the person behind a finished run or tour publish its Summary.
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
	// A tour's summary has Tour, and of the rest only ID, CompletedDate and Mode.
	Tour *SummaryTour `json:"tour,omitzero"`
}

// A SummaryTour is what a Summary says of a tour.
type SummaryTour struct {
	ID string `json:"id"`
	tour.Tally
	Rides []SummaryStop `json:"rides"`
}

// A SummaryStop is one ride of a SummaryTour.
type SummaryStop struct {
	tour.Stop
	Title   string       `json:"title"`
	Verdict ride.Verdict `json:"verdict"`
	Left    bool         `json:"left,omitzero"`
}

// MarshalJSONTo leaves a run's fields out of a tour's summary.
func (s Summary) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if s.Tour == nil {
		type fields Summary
		return json.MarshalEncode(encoder, fields(s))
	}
	return json.MarshalEncode(encoder, struct {
		ID            string       `json:"id"`
		CompletedDate string       `json:"completedDate"`
		Mode          run.Mode     `json:"mode"`
		Tour          *SummaryTour `json:"tour"`
	}{s.ID, s.CompletedDate, s.Mode, s.Tour})
}

// A Kind chooses among public results. The id of a route is one too.
type Kind string

// The kinds.
const (
	KindAll   Kind = "all"
	KindRuns  Kind = "runs"
	KindTours Kind = "tours"
)

// Kinds lists them all.
func Kinds() []Kind { return []Kind{KindAll, KindTours, tour.Short, tour.Grand, KindRuns} }

// A SummaryRide names the ride of a Summary.
type SummaryRide struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Version string `json:"version"`
}

// A Publication is a Summary, and what its person has decided.
type Publication struct {
	RunID   string // or a tour's id
	Summary Summary
	Consent *Consent // nil until they first decide
}

// A Consent is the latest decision on a publication.
type Consent struct {
	Version    string `json:"version"`
	Granted    bool   `json:"granted"`
	RecordedAt string `json:"recordedAt"`
}

// WellFormed tells whether a consent from outside can be stored.
func (c *Consent) WellFormed() bool {
	return run.IsTime(c.RecordedAt) && !strings.ContainsRune(c.Version, 0)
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

// TourPublication returns the summary of a finished tour, with no consent.
func TourPublication(record *tour.Record) *Publication {
	summary := &SummaryTour{ID: record.Tour, Tally: tour.TallyOf(record.Results)}
	for _, result := range record.Results {
		summary.Rides = append(summary.Rides, SummaryStop{tour.Stop{RideID: result.RideID, Level: result.Level}, result.Title, result.Verdict, result.Left})
	}
	return &Publication{RunID: record.ID, Summary: Summary{ID: record.PublicID, CompletedDate: record.CompletedAt[:len(time.DateOnly)], Mode: record.Mode, Tour: summary}}
}

func (p *Park) invitation(recorder *run.Recorder) *Invitation {
	if !publishable(recorder) {
		return nil
	}
	return &Invitation{Token: capability(p.secrets[0], recorder.Record().ID)}
}

func (p *Park) publicationOf(ctx context.Context, token string) (*Publication, error) {
	var runID string
	var genuine bool
	for i := 0; !genuine && i < len(p.secrets); i++ {
		runID, genuine = openCapability(p.secrets[i], token)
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
	if err != nil || !publishable(recorder) {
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
	if publish && publication.Consent != nil && publication.Consent.Version == WithdrawnByOperator {
		return nil, Errorf(CodeBadRequest, "the park's operator has withdrawn this result, and it cannot be published again")
	}
	if publication.Listed() != publish {
		publication.Consent = &Consent{Version: ConsentVersion, Granted: publish, RecordedAt: p.timestamp()}
		if err := p.store.SavePublication(ctx, publication); err != nil {
			return nil, p.unavailable(err)
		}
	}
	return publication.status(), nil
}

// IsPublicID tells whether text has the form of the id of a Summary.
func IsPublicID(text string) bool { return run.IsPublicID(text) || tour.IsPublicID(text) }

// PublicResults returns the page that follows cursor, or the first for "".
func (p *Park) PublicResults(ctx context.Context, kind Kind, cursor string) (*ResultsPage, error) {
	if !slices.Contains(Kinds(), kind) {
		return nil, Errorf(CodeBadRequest, `"kind" must be all, runs, tours, short or grand, not %.40q`, kind)
	}
	if cursor != "" && !IsPublicID(cursor) {
		return nil, Errorf(CodeBadRequest, "%.40q is no cursor; use the nextCursor of a page", cursor)
	}
	results, err := p.store.PublicResults(ctx, kind, cursor, PageSize+1)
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
	if !IsPublicID(id) {
		return nil, Errorf(CodeBadRequest, `%.40q is no public id, which is "run-" or "tour-" and 24 hex digits`, id)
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
