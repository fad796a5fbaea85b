package a2a

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/run"
)

// A service has the operations of A2A, for all three bindings. Each error is one
// that newRefusal takes.
type service struct {
	park *park.Park
	log  *slog.Logger
}

// A dialect is a version of the protocol's JSON.
type dialect int

const (
	dialect10 dialect = iota
	dialect03
)

// send carries out the command in a message. retryKey is the one beside the message, if any.
func (s *service) send(ctx context.Context, params []byte, d dialect, retryKey string) (*task, error) {
	sent, err := parseSendParams(params)
	if err != nil {
		return nil, err
	}
	// Clients of the original A2APark, which spoke 0.3, may send any taskId.
	if d != dialect03 && sent.Message.TaskID != "" {
		return nil, s.refuseCompleted(ctx, sdk.TaskID(sent.Message.TaskID), sdk.ErrUnsupportedOperation, "send each command without a taskId")
	}
	if sent.Configuration.Push != nil {
		return nil, noPush()
	}
	c, err := sent.command()
	if err != nil {
		return nil, err
	}
	ref := taskRef{skill: c.skill, contextID: sent.Message.ContextID, text: sent.wantsText()}
	var shown *park.Run
	switch c.skill {
	case skillStart:
		c.start.Mode = run.ModeA2A
		shown, err = s.park.Start(ctx, c.start)
	case skillAct:
		c.act.RetryKey = cmp.Or(c.act.RetryKey, retryKey, sent.retryKey())
		shown, err = s.park.Act(ctx, c.act)
	case skillTour:
		started, err := s.park.StartTour(ctx, c.tour, run.ModeA2A)
		return newTourTask(ctx, ref, started, err)
	case skillNext:
		c.next.RetryKey = cmp.Or(c.next.RetryKey, retryKey, sent.retryKey())
		moved, err := s.park.NextRide(ctx, c.next)
		return newTourTask(ctx, ref, moved, err)
	default:
		ref.subject, ref.number = rand.Text(), time.Now().UnixMilli()
		return s.newTask(ctx, ref, nil), nil
	}
	if err != nil {
		return nil, err
	}
	ref.subject, ref.number = shown.RunID, int64(shown.Step)
	return s.newTask(ctx, ref, shown), nil
}

// get rebuilds a Task from its id.
func (s *service) get(ctx context.Context, id sdk.TaskID) (*task, error) {
	if id == "" {
		return nil, park.Errorf(park.CodeBadRequest, `the Task's "id" is missing`)
	}
	if ref, ok := parseTaskID(id); ok {
		rebuilt, err := s.rebuild(ctx, ref)
		if err == nil || newRefusal(err).rpc != door.RPCInvalidParams {
			return rebuilt, err
		}
	}
	return nil, errorf(sdk.ErrTaskNotFound, "there is no Task %.200q; a Task is kept as long as its run", id)
}

func (s *service) rebuild(ctx context.Context, ref taskRef) (*task, error) {
	switch {
	case ref.ofTour():
		shown, err := s.park.TourAt(ctx, ref.subject, int(ref.number))
		return newTourTask(ctx, ref, shown, err)
	case ref.ofRun():
		shown, err := s.park.RunAt(ctx, ref.subject, int(ref.number))
		if err != nil {
			return nil, err
		}
		return s.newTask(ctx, ref, shown), nil
	}
	return s.newTask(ctx, ref, nil), nil
}

func (s *service) cancel(ctx context.Context, id sdk.TaskID) error {
	return s.refuseCompleted(ctx, id, sdk.ErrTaskNotCancelable, "a step cannot be taken back")
}

func (s *service) subscribe(ctx context.Context, id sdk.TaskID) error {
	return s.refuseCompleted(ctx, id, sdk.ErrUnsupportedOperation, "get it by its id instead")
}

// refuseCompleted returns the error of doing to a Task what only an open one allows.
func (s *service) refuseCompleted(ctx context.Context, id sdk.TaskID, kind error, remedy string) error {
	if _, err := s.get(ctx, id); err != nil {
		return err
	}
	return errorf(kind, "the Task is complete, as every Task here is once it is returned; %s", remedy)
}

// listTasks lists the caller's own Tasks, and an anonymous caller owns none.
func listTasks(pageSize int) *sdk.ListTasksResponse {
	const defaultPageSize = 50
	return &sdk.ListTasksResponse{Tasks: []*sdk.Task{}, PageSize: cmp.Or(max(pageSize, 0), defaultPageSize)}
}

func noPush() error {
	return errorf(sdk.ErrPushNotificationNotSupported, "this park sends no push notifications: every reply is complete")
}

func noExtendedCard() error {
	return errorf(sdk.ErrUnsupportedOperation, "this park has no extended card: the public one says everything")
}
