package role

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// tasks turns each message into a Task, one at a time.
type tasks struct {
	unsupported
	config  Config
	context string

	mu     sync.Mutex
	memory *Memory
	done   map[a2a.TaskID]*a2a.Task
	cause  error
}

var _ a2asrv.RequestHandler = (*tasks)(nil)

func newTasks(config Config) *tasks {
	return &tasks{config: config, context: a2a.NewContextID(), memory: NewMemory(config.Role, config.History), done: map[a2a.TaskID]*a2a.Task{}}
}

// work does what a message asks, within its Task.
type work func(context.Context, a2a.TaskID) (*a2a.Artifact, error)

func (t *tasks) SendMessage(ctx context.Context, request *a2a.SendMessageRequest) (a2a.SendMessageResult, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cause = nil
	do, err := t.read(request.Message)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", a2a.ErrInvalidParams, err)
	}
	task, err := t.run(ctx, request.Message.ID, do)
	if err != nil {
		t.cause = err
		return nil, a2a.ErrInternalError
	}
	t.done[task.ID] = task
	return task, nil
}

func (t *tasks) GetTask(_ context.Context, request *a2a.GetTaskRequest) (*a2a.Task, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if task := t.done[request.ID]; task != nil {
		return task, nil
	}
	return nil, a2a.ErrTaskNotFound
}

func (t *tasks) read(message *a2a.Message) (work, error) {
	switch {
	case message == nil || len(message.Parts) != 1 || message.Parts[0] == nil || message.TaskID != "":
		return nil, errors.New("a message has one data part and no taskId")
	case message.ContextID != t.context && (message.ContextID != "" || len(t.done) > 0):
		return nil, errors.New("only the first message has no contextId, and the rest have the one that this role issued")
	}
	// The wire's spelling of a value must not reach a prompt, so it is made canonical.
	data, err := study.Encode(message.Parts[0].Data())
	if err != nil {
		return nil, err
	}
	fields, _ := message.Parts[0].Data().(map[string]any)
	switch fields["type"] {
	case journal.TypeStage:
		var question journal.Question
		err := json.Unmarshal(data, &question)
		return func(ctx context.Context, id a2a.TaskID) (*a2a.Artifact, error) { return t.answer(ctx, id, question) }, err
	case journal.TypeDelivery:
		var delivery journal.Delivery
		err := json.Unmarshal(data, &delivery)
		return func(_ context.Context, id a2a.TaskID) (*a2a.Artifact, error) { return t.receive(id, delivery) }, err
	}
	return nil, errors.New("the data part's type is neither stage nor delivery")
}

func (t *tasks) run(ctx context.Context, messageID string, do work) (*a2a.Task, error) {
	task := &a2a.Task{ID: a2a.NewTaskID(), ContextID: t.context}
	for _, state := range []a2a.TaskState{a2a.TaskStateSubmitted, a2a.TaskStateWorking} {
		if err := t.move(task, messageID, state); err != nil {
			return nil, err
		}
	}
	artifact, err := do(ctx, task.ID)
	if failure, ok := errors.AsType[*Failure](err); ok {
		t.cause = failure
		task.Status.Message = a2a.NewMessageForTask(a2a.MessageRoleAgent, task, a2a.NewTextPart(failure.Reason))
		return task, t.move(task, messageID, a2a.TaskStateFailed)
	}
	if err != nil {
		return nil, err
	}
	task.Artifacts = []*a2a.Artifact{artifact}
	return task, t.move(task, messageID, a2a.TaskStateCompleted)
}

func (t *tasks) move(task *a2a.Task, messageID string, state a2a.TaskState) (err error) {
	now := time.Now().UTC()
	task.Status.State, task.Status.Timestamp = state, &now
	record := &journal.TaskState{Role: t.config.Role.Name, TaskID: string(task.ID), ContextID: task.ContextID, MessageID: messageID, State: string(state)}
	if state.Terminal() {
		if record.Task, err = json.Marshal(task); err != nil {
			return err
		}
	}
	return t.config.Log.Append(record)
}

func (t *tasks) answer(ctx context.Context, id a2a.TaskID, question journal.Question) (*a2a.Artifact, error) {
	ruled := t.config.Role.Rule != "" || question.Given != ""
	turn := Turn{
		Turn:     journal.Turn{Role: t.config.Role.Name, Stage: question.Stage, Try: question.Try, TaskID: string(id)},
		Question: question,
		View:     func() study.View { return t.memory.View(question) },
	}
	if !ruled {
		turn.Prompt = t.memory.Prompt(question)
	}
	reply, err := t.config.Respond(ctx, turn)
	if err != nil {
		return nil, err
	}
	value := jsontext.Value(reply.Text)
	if !ruled {
		value, err = Parse(reply.Text, reply.Parse, question.Schema, t.config.Fits)
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		t.memory.refused = reply.Text
		rejected := &journal.AnswerRejected{Turn: turn.Turn, Invocation: reply.Invocation, Parse: reply.Parse, Reason: failure.Reason, Detail: failure.Error()}
		if err := t.config.Log.Append(rejected); err != nil {
			return nil, err
		}
		return nil, failure
	}
	t.memory.Answered(question, value)
	accepted := &journal.AnswerAccepted{Turn: turn.Turn, Invocation: reply.Invocation, Parse: reply.Parse, Value: value}
	return newArtifact(journal.AnswerArtifact, a2a.NewTextPart(reply.Text), a2a.NewDataPart(value)), t.config.Log.Append(accepted)
}

func (t *tasks) receive(id a2a.TaskID, delivery journal.Delivery) (*a2a.Artifact, error) {
	t.memory.Received(delivery)
	receipt := newArtifact(journal.ReceiptArtifact, a2a.NewDataPart(map[string]string{"received": delivery.Stage}))
	return receipt, t.config.Log.Append(&journal.DeliveryReceived{Role: t.config.Role.Name, TaskID: string(id), Delivery: delivery})
}

func newArtifact(name string, parts ...*a2a.Part) *a2a.Artifact {
	return &a2a.Artifact{ID: a2a.NewArtifactID(), Name: name, Parts: parts}
}
