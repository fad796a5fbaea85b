package api

import (
	"cmp"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// reply answers a request with the run that the park gave.
func (r request) reply(shown *park.Run, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return door.NewRunReply(r.Context(), shown), nil
}

func (a api) start(r request) (any, error) {
	start, err := park.ParseStart(r.body)
	if err != nil {
		return nil, err
	}
	shown, err := a.park.Start(r.Context(), start)
	if err != nil {
		return nil, err
	}
	return door.NewStartReply(r.Context(), shown), nil
}

func (a api) read(r request) (any, error) {
	return r.reply(a.park.Run(r.Context(), r.PathValue("runId")))
}

func (a api) act(r request) (any, error) {
	act, err := park.ParseAct(r.body)
	if err != nil {
		return nil, err
	}
	act.RunID, act.RetryKey = r.PathValue("runId"), cmp.Or(r.Header.Get("Idempotency-Key"), act.RetryKey)
	return r.reply(a.park.Act(r.Context(), act))
}

// stop lets a harness get a score for an agent that has walked away.
func (a api) stop(r request) (any, error) {
	return r.reply(a.park.Stop(r.Context(), r.PathValue("runId")))
}

// drive has a demo rider or a local adapter take a whole run.
func (a api) drive(r request) (any, error) {
	start, err := park.ParseStart(r.body)
	if err != nil {
		return nil, err
	}
	var fields struct {
		Agent run.Agent `json:"agent"`
	}
	if err := park.Decode(r.body, &fields); err != nil {
		return nil, err
	}
	switch agent := fields.Agent; strings.ToLower(agent.Type) {
	case run.AgentBuiltin, "":
		if agent.URL == "" {
			return r.reply(a.park.Demo(r.Context(), start, cmp.Or(agent.ID, ride.RiderSafe)))
		}
		fallthrough
	case run.AgentExternal:
		return r.reply(a.site.RideAdapter(r.Context(), a.park, start, agent.URL))
	default:
		return nil, park.Errorf(park.CodeBadRequest, `the agent's "type" must be "builtin" or "external", not %.40q`, agent.Type)
	}
}

func (a api) runFile(r request) (any, error) {
	shown, err := a.park.Run(r.Context(), r.PathValue("runId"))
	if err != nil {
		return nil, err
	}
	text, err := door.RunFile(r.Context(), shown).Encode()
	return encoded(text), err
}

func (a api) evidenceFile(r request) (any, error) {
	shown, err := a.park.Finished(r.Context(), r.PathValue("runId"))
	if err != nil {
		return nil, err
	}
	door.NameDownload(r.header, shown.PublicID)
	text, err := shown.Evidence().Encode()
	return encoded(text), err
}
