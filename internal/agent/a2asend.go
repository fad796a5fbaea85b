package agent

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/a2apark/a2apark/internal/agent/a2awire"
	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// Polling starts fast, since most tasks that are not done at once are done soon.
const firstPoll, slowestPoll = 20 * time.Millisecond, time.Second

// A thread is where a conversation with an A2A agent has got to.
type thread struct {
	runID, contextID string
	// waiting is the reply of a task that asked for more input, if any.
	waiting *a2awire.Reply
}

// An exchange is one message and all that came back. As JSON it is an Answer's Raw.
type exchange struct {
	Card    jsontext.Value   `json:"card,omitzero"`
	Binding string           `json:"binding"`
	Version string           `json:"version"`
	TLS     bool             `json:"tls,omitzero"`
	Request jsontext.Value   `json:"request,omitzero"`
	Replies []jsontext.Value `json:"replies"`

	reply a2awire.Reply
}

// send says text, and waits for the agent to finish or to ask for more. The same
// request goes along as data if there is one and the card says that the agent
// takes JSON. Beside an error, the exchange is the last that was tried.
func (r *remote) send(ctx context.Context, at *thread, text string, request any) (got *exchange, err error) {
	got = new(exchange)
	card, err := r.findCard(ctx)
	if err != nil {
		return got, err
	}
	var data map[string]any
	if known := r.takesData.Load(); request != nil && card.TakesJSON && (known == nil || *known) {
		if err := decode([]byte(compact(request)), &data); err != nil {
			return got, err
		}
	}
	id := a2a.NewMessageID()
	try := func(data map[string]any) error {
		return r.byEachRoute(ctx, card, func(route a2awire.Route) (err error) {
			got, err = r.exchange(ctx, route, at.waiting, at.message(id, text, data))
			if got.reply.TaskID != "" && err != nil {
				// That task is lost, and a server may drop a message that it has had.
				id, at.waiting = a2a.NewMessageID(), nil
			}
			return err
		})
	}
	err = r.endpoint.retry(ctx, func() error {
		err := try(data)
		if data == nil {
			return err
		}
		// Some libraries claim JSON on every card, and then fail on a data part.
		if known := r.takesData.Load(); (known == nil || !*known) && mayBeTheData(err) && try(nil) == nil {
			transcript.From(ctx).Note(fmt.Sprintf("Its card asks for JSON, but a message with a data part failed, so it gets text alone: %v", err))
			r.takesData.CompareAndSwap(nil, new(false))
			return nil
		}
		if err == nil {
			r.takesData.Store(new(true))
		}
		return err
	})
	if got.Card = card.Raw; err != nil {
		return got, r.endpoint.standing.weigh(1, err)
	}
	at.contextID, at.waiting = got.reply.ContextID, nil
	if got.reply.State == a2awire.InputRequired {
		// Only the latest reply is needed, so the chain is not kept.
		got.reply.Before, at.waiting = nil, &got.reply
	}
	return got, r.endpoint.standing.weigh(1, nil)
}

func (t *thread) message(id, text string, data map[string]any) *a2a.Message {
	message := &a2a.Message{ID: id, Role: a2a.MessageRoleUser, ContextID: t.contextID, Parts: a2a.ContentParts{a2a.NewTextPart(text)}}
	if data != nil {
		message.Parts = append(message.Parts, a2a.NewDataPart(data))
	}
	if t.waiting != nil {
		message.TaskID = a2a.TaskID(t.waiting.TaskID)
	}
	if t.runID != "" {
		message.SetMeta("runId", t.runID)
	}
	return message
}

// exchange is one try by one route, within the time-out.
func (r *remote) exchange(ctx context.Context, route a2awire.Route, before *a2awire.Reply, message *a2a.Message) (*exchange, error) {
	ctx, cancel := context.WithTimeout(ctx, r.endpoint.timeout)
	defer cancel()
	x := &exchange{Binding: route.Binding, Version: route.Version, TLS: strings.HasPrefix(route.URL, "https:"), reply: a2awire.Reply{Route: route, Before: before}}
	size := 0
	receive := func(payload []byte) (more bool, err error) {
		if size += len(payload); size > maxReply {
			return false, errTooLarge
		}
		payload = r.endpoint.secrets.hideBytes(payload)
		if jsontext.Value(payload).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			x.Replies = append(x.Replies, payload)
		}
		more, err = x.reply.Add(payload)
		return more, payloadFault(err, payload)
	}
	var err error
	x.Request, err = r.client.Send(ctx, route, message, receive)
	if err = r.wireFault(ctx, route, err); err == nil {
		x.reply.End()
	}
	// A task outlives a stream that breaks, and sending again would start another.
	if _, broke := errors.AsType[*brokenOff](err); broke && x.reply.Pending() {
		err = nil
	}
	sent := len(x.Replies)
	for pause := firstPoll; err == nil && x.reply.Pending(); pause = min(2*pause, slowestPoll) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return x, fmt.Errorf("%w: its task was not done within %s", ErrUnreachable, r.endpoint.timeout)
		}
		err = r.endpoint.retry(harmlessToRepeat(ctx), func() error {
			x.Replies, size = slices.Clip(x.Replies[:sent]), 0
			return r.wireFault(ctx, route, r.client.Get(ctx, route, x.reply.TaskID, receive))
		})
		if errors.Is(err, ErrSetup) {
			// The message was taken, so this is no reason to send it by another route.
			err = &unscored{"its task could not be followed: " + err.Error()}
		}
	}
	if err == nil {
		err = endFault(&x.reply)
	}
	return x, err
}

var errTooLarge = fmt.Errorf("%w: its reply is larger than the limit of %d bytes", ErrStopped, maxReply)

// brokenOff marks a call that failed for want of a connection, and not by the agent's word.
type brokenOff struct{ error }

func (b *brokenOff) Unwrap() error { return b.error }

// wireFault gives gRPC's failures the classes that HTTP's have.
func (r *remote) wireFault(ctx context.Context, route a2awire.Route, err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return errTooLarge
	}
	reported, isStatus := status.FromError(err)
	if err == nil || !isStatus {
		if f, ok := errors.AsType[*fault](err); ok && f.isConnection() && ctx.Err() == nil {
			return &brokenOff{err}
		}
		return err
	}
	where, words := bareURL(route.URL)+" over gRPC", r.endpoint.secrets.hide(reported.Message())
	like := map[codes.Code]int{
		codes.Unauthenticated: http.StatusUnauthorized, codes.PermissionDenied: http.StatusForbidden, codes.ResourceExhausted: http.StatusTooManyRequests,
		codes.Unimplemented: http.StatusNotFound, codes.InvalidArgument: http.StatusBadRequest, codes.FailedPrecondition: http.StatusBadRequest,
	}[reported.Code()]
	switch {
	case ctx.Err() != nil, reported.Code() == codes.DeadlineExceeded:
		return r.endpoint.noReply(ctx, where, errors.New(words))
	case reported.Code() == codes.Unavailable:
		return &brokenOff{r.endpoint.noReply(ctx, where, a2awire.ConnectionError(words))}
	case like != 0:
		return diagnose(fmt.Sprintf("%s answered %s", where, reported.Code()), like, []byte(words), false)
	}
	return serverFault(words)
}
