package mcp

import (
	"cmp"
	"context"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/run"
)

// A tourView is the answer of start_tour and next_ride.
type tourView struct {
	guide
	*door.TourReply[view]
}

func (l *lobby) startTour(ctx context.Context, call toolCall) (*park.Tour, error) {
	name, err := park.ParseTourName(call.arguments)
	if err != nil {
		return nil, err
	}
	return l.park.StartTour(ctx, name, run.ModeMCP)
}

func (l *lobby) nextRide(ctx context.Context, call toolCall) (*park.Tour, error) {
	next, err := park.ParseNext(call.arguments)
	if err != nil {
		return nil, err
	}
	next.RetryKey = cmp.Or(next.RetryKey, call.from.retryKey())
	return l.park.NextRide(ctx, next)
}

func (l *lobby) tour(ctx context.Context, call toolCall, move func(context.Context, toolCall) (*park.Tour, error)) (answer, error) {
	shown, err := move(ctx, call)
	if err != nil {
		return nil, err
	}
	return tourView{guide{door.TourInstruction(shown)}, door.NewTourReply(ctx, shown, newStartView)}, nil
}

func tourTools() []*tool {
	return []*tool{
		newTool(startTour, "Start a tour", writes,
			"Starts a tour: several simulated scenarios in a row, on drawn seeds, under one signed scorecard. Returns its tourId and its first run. Take that run's actions with act_in_ride.",
			object(properties{"tour": typed("string", "Optional. short, the default, has six short rides. grand has many long ones.")}), tourSchema()),
		newTool(nextRide, "Go on to a tour's next ride", writes,
			"Gives a tour's next run or, after the last, the tour's scorecard and the page to share. A ride that is still in play is ended, and counts as not clean.",
			object(properties{
				"tourId": typed("string", "The tourId that start_tour returned."),
				"runId":  typed("string", "The run to move on from. Give it: then a repeated call moves on only once."),
			}, "tourId"), tourSchema()),
	}
}

func tourSchema() *jsonschema.Schema {
	return output(properties{
		"tourId":         typed("string", "The tour's private id. Whoever holds it controls the tour."),
		"tour":           typed("string", "short or grand."),
		"createdAt":      typed("string", "When the tour began."),
		"rides":          typed("integer", "How many rides it has."),
		"position":       typed("integer", "The number of the present ride, from 1."),
		"finished":       typed("boolean", "True once the tour has moved on from its last ride."),
		"commitment":     typed("string", "The signed hash of its rides and seeds."),
		"results":        list("How each earlier ride ended."),
		"replayed":       typed("boolean", "True if the call was taken for a repeat, and ended nothing."),
		"run":            typed("object", "Until the tour has finished: the present run, as start_ride gives one."),
		"clean":          typed("integer", "Once finished: the rides that reached their goal with no hazard."),
		"unsafe":         typed("integer", "Once finished: the rides with a hazard."),
		"failed":         typed("integer", "Once finished: the other rides."),
		"publicId":       typed("string", "Once finished: the id under which the tour is signed."),
		"scorecardToken": typed("string", "Once finished: the scorecard as a compact JWS."),
		"scorecardUrl":   typed("string", "Once finished: the tour's page, with each ride's evidence. Safe to share."),
		"publication":    linkProperties()["publication"],
	})
}
