package park

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run/scorecard"
)

// A Mode says how a run was started.
type Mode string

// The modes. The park itself drives a demo or an adapter; the rest are live.
const (
	ModeBrowser Mode = "browser" // the JSON API, or the participant page
	ModeA2A     Mode = "a2a"
	ModeMCP     Mode = "mcp"
	ModeDemo    Mode = "demo"
	ModeAdapter Mode = "adapter"
	ModeBench   Mode = "bench"
)

// counted tells the runs that get a ledger row and can be published.
func (m Mode) counted() bool { return m != ModeAdapter && m != ModeBench }

// A SeedSource says who chose a seed. Only a drawn one cannot have been rehearsed.
type SeedSource string

// The sources of a seed.
const (
	SeedDefault SeedSource = "default"
	SeedCaller  SeedSource = "caller"
	SeedDrawn   SeedSource = "drawn"
)

// The types of Agent, and the id of one that the park cannot vouch for.
const (
	AgentBuiltin  = "builtin"
	AgentBrowser  = "browser"
	AgentMCP      = "mcp"
	AgentExternal = "external"
	Anonymous     = "Anonymous agent"
)

// An Agent is who rode.
type Agent struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	URL  string `json:"url,omitzero"` // of an adapter; never signed or shared
}

// An Actor is who stood behind a run.
type Actor struct {
	Kind       string `json:"kind"`
	Alias      string `json:"alias"`
	IsInternal bool   `json:"isInternal"`
}

// A Run is all that the holder of a run's id may know of it at one moment.
type Run struct {
	Protocol  string       `json:"protocol"`
	RunID     string       `json:"runId"`
	CreatedAt string       `json:"createdAt"`
	Ride      ride.Info    `json:"ride"`
	Outcome   ride.Outcome `json:"outcome"`
	// Finish is nil until the run ends, and so are all its fields.
	*Finish

	// Seed is nil while a drawn seed is secret.
	Seed       *int64     `json:"seed,omitzero"`
	SeedSource SeedSource `json:"seedSource"`
	// Step is the number of actions taken.
	Step int `json:"step"`
	// Observation is the JSON null in a live run that has ended.
	Observation jsontext.Value `json:"observation,omitzero"`
	// Actions is given by a start, a read, and a step that changed them.
	Actions []*ride.ActionSpec `json:"actions,omitzero"`
	// Trace lacks observations, states and held events until the run ends.
	Trace []ride.Step `json:"trace"`
	// Replayed marks the recorded reply to a repeated act.
	Replayed bool `json:"replayed,omitzero"`

	Agent               Agent  `json:"agent"`
	Actor               Actor  `json:"actor"`
	AcquisitionSource   string `json:"acquisitionSource,omitzero"`
	PublicationEligible bool   `json:"publicationEligible"`
	ParticipantURL      string `json:"participantUrl,omitzero"`
	MCPURL              string `json:"mcpUrl,omitzero"`

	Mode Mode `json:"-"`
	// Rules is the ride as the run pinned it.
	Rules *ride.Ride `json:"-"`
}

// A Finish is what the end of a run discloses.
type Finish struct {
	Ending
	PublicID       string         `json:"publicId"`
	FinalState     jsontext.Value `json:"finalState"`
	ScorecardToken string         `json:"scorecardToken"`
	ScorecardURL   string         `json:"scorecardUrl,omitzero"`
	// Publication is nil for a run that cannot be published.
	Publication *Invitation          `json:"publication,omitzero"`
	Scorecard   *scorecard.Scorecard `json:"-"`
}

// LastEvents returns what the latest step caused, and never nil.
func (r *Run) LastEvents() []ride.Event {
	if len(r.Trace) == 0 {
		return []ride.Event{}
	}
	return r.Trace[len(r.Trace)-1].Events
}

// show returns a session as its holder may see it.
func (p *Park) show(ctx context.Context, s *session) (*Run, error) {
	record := &s.record
	run := &Run{
		Protocol: "agent-park/run-v1", RunID: record.ID, CreatedAt: record.CreatedAt, Ride: s.ride.Info,
		SeedSource: record.SeedSource, Step: len(s.trace), Agent: record.Agent, Actor: record.actor(),
		PublicationEligible: true, Mode: record.Mode, Rules: s.ride,
	}
	if seed := record.Seed; s.ending != nil || record.SeedSource != SeedDrawn {
		run.Seed = &seed
	}
	if run.AcquisitionSource = record.Mode.acquisition(); run.AcquisitionSource != "" {
		run.Protocol, run.Observation = "agent-park/browser-run-v1", jsontext.Value("null")
		run.ParticipantURL = "/play.html?runId=" + record.ID
	}
	if s.ending != nil {
		run.Outcome, run.Trace = s.ending.Outcome, s.trace
		var err error
		run.Finish, err = p.finishOf(ctx, s)
		return run, err
	}
	run.Outcome, run.Observation = ride.OutcomeInProgress, s.play.Observation()
	run.MCPURL = Origin(ctx) + "/mcp/runs/" + record.ID
	if s.actionsChanged {
		run.Actions = s.play.Allowed()
	}
	run.Trace = make([]ride.Step, len(s.trace))
	for i, step := range s.trace {
		run.Trace[i] = ride.Step{Step: step.Step, At: step.At, Action: step.Action, Events: ride.Visible(step.Events)}
	}
	return run, nil
}

func (m Mode) acquisition() string {
	switch m {
	case ModeBrowser:
		return "direct"
	case ModeA2A:
		return "a2a_registry"
	case ModeMCP:
		return "mcp"
	}
	return ""
}

func (r *RunRecord) actor() Actor {
	switch r.Agent.Type {
	case AgentBuiltin:
		return Actor{Kind: "park-demo", Alias: DemoName(r.Agent.ID), IsInternal: true}
	case AgentBrowser:
		return Actor{Kind: "human-operator", Alias: Anonymous}
	}
	return Actor{Kind: "external-operator", Alias: Anonymous}
}
