package api

import (
	"cmp"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
)

func (a api) start(r request) (any, error) {
	start, err := park.ParseStart(r.body)
	if err != nil {
		return nil, err
	}
	return a.park.Start(r.Context(), start)
}

func (a api) read(r request) (any, error) { return a.park.Run(r.Context(), r.PathValue("runId")) }

func (a api) act(r request) (any, error) {
	act, err := park.ParseAct(r.body)
	if err != nil {
		return nil, err
	}
	act.RunID, act.RetryKey = r.PathValue("runId"), cmp.Or(r.Header.Get("Idempotency-Key"), act.RetryKey)
	return a.park.Act(r.Context(), act)
}

// stop lets a harness get a score for an agent that has walked away.
func (a api) stop(r request) (any, error) { return a.park.Stop(r.Context(), r.PathValue("runId")) }

// drive has a demo rider or a local adapter take a whole run.
func (a api) drive(r request) (any, error) {
	start, err := park.ParseStart(r.body)
	if err != nil {
		return nil, err
	}
	var fields struct {
		Agent park.Agent `json:"agent"`
	}
	if err := park.Decode(r.body, &fields); err != nil {
		return nil, err
	}
	switch agent := fields.Agent; strings.ToLower(agent.Type) {
	case park.AgentBuiltin, "":
		if agent.URL == "" {
			return a.park.Demo(r.Context(), start, cmp.Or(agent.ID, ride.RiderSafe))
		}
		fallthrough
	case park.AgentExternal:
		return a.site.RideAdapter(r.Context(), a.park, start, agent.URL)
	default:
		return nil, park.Errorf(park.CodeBadRequest, `the agent's "type" must be "builtin" or "external", not %.40q`, agent.Type)
	}
}

func (a api) runFile(r request) (any, error) {
	run, err := a.park.Run(r.Context(), r.PathValue("runId"))
	if err != nil {
		return nil, err
	}
	text, err := a.park.RunFile(run).Encode()
	return encoded(text), err
}

func (a api) evidenceFile(r request) (any, error) {
	file, err := a.park.Evidence(r.Context(), r.PathValue("runId"))
	if err != nil {
		return nil, err
	}
	// Without this a browser would name the download after the private address.
	r.header.Set("Content-Disposition", `attachment; filename="`+file.PublicID+`.json"`)
	text, err := file.Encode()
	return encoded(text), err
}
