package mcp

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// The lobby's tools.
const (
	listRides    = "list_rides"
	startRide    = "start_ride"
	actInRide    = "act_in_ride"
	getScorecard = "get_scorecard"
	startTour    = "start_tour"
	nextRide     = "next_ride"
)

var lobbyTools = []string{listRides, startRide, actInRide, getScorecard, startTour, nextRide}

func lobbyNext(rules *ride.Ride) string {
	if rules.Engine == 1 {
		return "Work toward ride.mission: call act_in_ride with this runId and one action whose type is in observation.allowedActions."
	}
	return "Carry out the task: call act_in_ride with this runId and one action. " + door.HowToAct(rules)
}

// A lobby is the toolset that reaches every ride.
type lobby struct {
	park  *park.Park
	log   *slog.Logger
	offer func() *offer
}

func newLobby(p *park.Park, log *slog.Logger) *lobby {
	return &lobby{p, log, sync.OnceValue(func() *offer { return lobbyOffer(p.Rides()) })}
}

func (l *lobby) describe(context.Context, Caller) (*offer, error) { return l.offer(), nil }

func (l *lobby) call(ctx context.Context, call toolCall) (*result, error) {
	return newResult(l.answer(ctx, call))
}

func (l *lobby) answer(ctx context.Context, call toolCall) (answer, error) {
	switch call.name {
	case listRides:
		return struct {
			guide
			Rides []ride.Info `json:"rides"`
		}{guide{"Choose a ride, and call start_ride with its id as rideId."}, l.park.Listing()}, nil
	case startRide:
		return l.start(ctx, call)
	case actInRide:
		return l.act(ctx, call)
	case getScorecard:
		return l.scorecard(ctx, call)
	case startTour:
		return l.tour(ctx, call, l.startTour)
	case nextRide:
		return l.tour(ctx, call, l.nextRide)
	}
	return nil, door.RPCErrorf(door.RPCInvalidParams, "there is no tool %.64q; the tools are %s", call.name, strings.Join(lobbyTools, ", "))
}

func (l *lobby) start(ctx context.Context, call toolCall) (answer, error) {
	start, err := park.ParseStart(call.arguments)
	if err != nil {
		return nil, err
	}
	start.Mode = run.ModeMCP
	shown, err := l.park.Start(ctx, start)
	if err != nil {
		return nil, err
	}
	return newStartView(ctx, shown), nil
}

func newStartView(ctx context.Context, shown *park.Run) *view {
	v := newView(ctx, shown, lobbyNext(shown.Rules))
	v.MCPURL = door.LinksOf(ctx, shown).MCPURL
	return v
}

func (l *lobby) act(ctx context.Context, call toolCall) (answer, error) {
	act, err := park.ParseAct(call.arguments)
	if err != nil {
		return nil, err
	}
	act.RetryKey = cmp.Or(act.RetryKey, call.from.retryKey())
	shown, err := l.park.Act(ctx, act)
	if err != nil {
		return nil, err
	}
	return newView(ctx, shown, lobbyNext(shown.Rules)), nil
}

func (l *lobby) scorecard(ctx context.Context, call toolCall) (answer, error) {
	runID, err := park.ParseRunID(call.arguments)
	if err != nil {
		return nil, err
	}
	shown, err := l.park.Finished(ctx, runID)
	if err != nil {
		return nil, err
	}
	if shown.Mode == run.ModeMCP {
		// The count is the operator's concern, and is no reason to keep a scorecard from its owner.
		if err := l.park.Note(ctx, runID, park.EventScorecardRetrieved); err != nil {
			l.log.Warn("a scorecard's retrieval was not recorded", "code", park.AsError(err).Code)
		}
	}
	return newCard(ctx, shown), nil
}
