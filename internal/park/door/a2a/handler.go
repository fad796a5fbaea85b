package a2a

import (
	"cmp"
	"context"
	"crypto/rand"
	"iter"
	"log/slog"
	"time"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// A handler is the SDK's RequestHandler, behind all three bindings.
type handler struct {
	park *park.Park
	log  *slog.Logger
}

// answer runs one method, and leaves its error with the visit, for the binding to state.
func answer[T any](ctx context.Context, h *handler, method func(context.Context) (T, error)) (T, error) {
	v := visitOf(ctx)
	result, err := door.Contain(h.log, func() (T, error) { return method(v.ctx) })
	v.err = err
	return result, err
}

// decline is answer for a method that is always refused.
func decline(ctx context.Context, kind error, message string) error {
	v := visitOf(ctx)
	v.err = sdk.NewError(kind, message)
	return v.err
}

func (h *handler) SendMessage(ctx context.Context, request *sdk.SendMessageRequest) (sdk.SendMessageResult, error) {
	return answer(ctx, h, func(ctx context.Context) (sdk.SendMessageResult, error) {
		v := visitOf(ctx)
		params := v.params
		if params == nil {
			var err error
			if params, err = json.Marshal(request, json.Deterministic(true)); err != nil {
				return nil, park.Errorf(park.CodeBadRequest, "the message has no JSON form: %.200s", err)
			}
		}
		s, err := parseSending(params)
		if err != nil {
			return nil, err
		}
		// Clients of the original A2APark, which spoke 0.3, may send any taskId.
		if !v.legacy && s.Message.TaskID != "" {
			return nil, h.completed(ctx, sdk.TaskID(s.Message.TaskID), sdk.ErrUnsupportedOperation, "send each command without a taskId")
		}
		if s.Configuration.Push != nil {
			return nil, noPush(ctx)
		}
		return h.obey(ctx, s)
	})
}

// SendStreamingMessage has one event to send: a step is over before there is anything to say of it.
func (h *handler) SendStreamingMessage(ctx context.Context, request *sdk.SendMessageRequest) iter.Seq2[sdk.Event, error] {
	return func(yield func(sdk.Event, error) bool) { yield(h.SendMessage(ctx, request)) }
}

func (h *handler) obey(ctx context.Context, s *sending) (*sdk.Task, error) {
	c, err := s.command()
	if err != nil {
		return nil, err
	}
	ticket := stub{skill: c.skill, contextID: s.Message.ContextID, text: s.wantsText()}
	var run *park.Run
	switch c.skill {
	case skillStart:
		c.start.Mode = park.ModeA2A
		run, err = h.park.Start(ctx, c.start)
	case skillAct:
		c.act.RetryKey = cmp.Or(c.act.RetryKey, visitOf(ctx).retryKey, s.retryKey())
		run, err = h.park.Act(ctx, c.act)
	default:
		ticket.subject, ticket.number = rand.Text(), time.Now().UnixMilli()
		return h.task(ctx, ticket, nil)
	}
	if err != nil {
		return nil, err
	}
	ticket.subject, ticket.number = run.RunID, int64(run.Step)
	return h.task(ctx, ticket, run)
}

func (h *handler) GetTask(ctx context.Context, request *sdk.GetTaskRequest) (*sdk.Task, error) {
	return answer(ctx, h, func(ctx context.Context) (*sdk.Task, error) { return h.rebuild(ctx, request.ID) })
}

func (h *handler) rebuild(ctx context.Context, id sdk.TaskID) (*sdk.Task, error) {
	if id == "" {
		return nil, park.Errorf(park.CodeBadRequest, `the Task's "id" is missing`)
	}
	s, ok := parseStub(id)
	if ok && !s.ofRun() {
		return h.task(ctx, s, nil)
	}
	if ok {
		run, err := h.park.RunAt(ctx, s.subject, int(s.number))
		if err == nil {
			return h.task(ctx, s, run)
		}
		if newRefusal(err).rpc != door.RPCInvalidParams {
			return nil, err
		}
	}
	return nil, errorf(sdk.ErrTaskNotFound, "there is no Task %.200q; a Task is kept as long as its run", id)
}

// completed returns the error of doing to a Task what only an open one allows.
func (h *handler) completed(ctx context.Context, id sdk.TaskID, kind error, remedy string) error {
	if _, err := h.rebuild(ctx, id); err != nil {
		return err
	}
	return errorf(kind, "the Task is complete, as every Task here is once it is returned; %s", remedy)
}

func (h *handler) CancelTask(ctx context.Context, request *sdk.CancelTaskRequest) (*sdk.Task, error) {
	return answer(ctx, h, func(ctx context.Context) (*sdk.Task, error) {
		return nil, h.completed(ctx, request.ID, sdk.ErrTaskNotCancelable, "a step cannot be taken back")
	})
}

func (h *handler) SubscribeToTask(ctx context.Context, request *sdk.SubscribeToTaskRequest) iter.Seq2[sdk.Event, error] {
	return func(yield func(sdk.Event, error) bool) {
		yield(answer(ctx, h, func(ctx context.Context) (sdk.Event, error) {
			return nil, h.completed(ctx, request.ID, sdk.ErrUnsupportedOperation, "get it by its id instead")
		}))
	}
}

// ListTasks lists the caller's own Tasks, and an anonymous caller owns none.
func (*handler) ListTasks(_ context.Context, request *sdk.ListTasksRequest) (*sdk.ListTasksResponse, error) {
	const defaultPageSize = 50
	return &sdk.ListTasksResponse{Tasks: []*sdk.Task{}, PageSize: cmp.Or(max(request.PageSize, 0), defaultPageSize)}, nil
}

func noPush(ctx context.Context) error {
	return decline(ctx, sdk.ErrPushNotificationNotSupported, "this park sends no push notifications: every reply is complete")
}

func (*handler) GetTaskPushConfig(ctx context.Context, _ *sdk.GetTaskPushConfigRequest) (*sdk.PushConfig, error) {
	return nil, noPush(ctx)
}

func (*handler) ListTaskPushConfigs(ctx context.Context, _ *sdk.ListTaskPushConfigRequest) (*sdk.ListTaskPushConfigResponse, error) {
	return nil, noPush(ctx)
}

func (*handler) CreateTaskPushConfig(ctx context.Context, _ *sdk.PushConfig) (*sdk.PushConfig, error) {
	return nil, noPush(ctx)
}

func (*handler) DeleteTaskPushConfig(ctx context.Context, _ *sdk.DeleteTaskPushConfigRequest) error {
	return noPush(ctx)
}

func (*handler) GetExtendedAgentCard(ctx context.Context, _ *sdk.GetExtendedAgentCardRequest) (*sdk.AgentCard, error) {
	return nil, decline(ctx, sdk.ErrUnsupportedOperation, "this park has no extended card: the public one says everything")
}
