package a2awire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A State is that of a task, in one spelling.
type State string

// The states. A reply that is only a message is Completed.
const (
	Submitted     State = "submitted"
	Working       State = "working"
	InputRequired State = "inputrequired"
	AuthRequired  State = "authrequired"
	Completed     State = "completed"
	Failed        State = "failed"
	Rejected      State = "rejected"
	Canceled      State = "canceled"
)

// stateNumbers are the states as protobuf numbers them, in both versions.
var stateNumbers = map[string]State{
	"1": Submitted, "2": Working, "3": Completed, "4": Failed, "5": Canceled, "6": InputRequired, "7": Rejected, "8": AuthRequired,
}

func readState(written jsontext.Value) State {
	name := strings.TrimPrefix(letters(string(written)), "taskstate")
	if name == "cancelled" {
		return Canceled
	}
	return cmp.Or(State(name), stateNumbers[string(written)])
}

// An RPCError is an error in the place of a reply or of an event.
type RPCError struct {
	// Code is JSON-RPC's, or an HTTP status, or 0.
	Code int
	// Words are the error's whole JSON.
	Words string
}

func (e *RPCError) Error() string { return e.Words }

// ErrNotA2A is a payload that is no message, task, update or error.
var ErrNotA2A = errors.New("its reply is neither an A2A message nor a task")

// A payload is any reply or event, in either version, inside its wrappers or not.
type payload struct {
	Error                                               jsontext.Value
	Result, Task, Message, StatusUpdate, ArtifactUpdate *payload

	ID                jsontext.Value
	TaskID, ContextID string
	Status            *struct {
		State   jsontext.Value
		Message *content
	}
	Artifacts, History []content
	Artifact           *content
	Append             bool

	content
}

// A Reply is an agent's answer to one message, put together from its payloads.
type Reply struct {
	// Route is how the payloads came.
	Route Route
	// Before is the reply to the message before, if this one went to the same task.
	Before *Reply

	ContextID, TaskID, MessageID string
	State                        State
	// Metadata is the latest that came with the task or its message.
	Metadata jsontext.Value

	status    *content
	artifacts []content
	history   []content
	// held are the task's artifacts, old ones included, when it was last seen whole.
	held []content
	// loose says that the latest payload was a message in the stream of a task.
	loose bool
	// mayBeOld says that the state so far is the answer only if nothing follows.
	mayBeOld bool
}

// Add takes one payload, and says whether the reply goes on.
func (r *Reply) Add(text []byte) (more bool, err error) {
	p := new(payload)
	if err := decode(text, p); err != nil {
		return false, fmt.Errorf("%w: %w", ErrNotA2A, err)
	}
	if len(p.Error) > 0 && p.Error.Kind() != 'n' {
		var detail struct{ Code int }
		// An error with no such code still has its words.
		_ = decode(p.Error, &detail)
		return false, &RPCError{detail.Code, string(p.Error)}
	}
	p = cmp.Or(p.Result, p)
	p = cmp.Or(p.Task, p.Message, p.StatusUpdate, p.ArtifactUpdate, p)
	r.ContextID, r.loose = cmp.Or(p.ContextID, r.ContextID), false
	if r.mayBeOld {
		r.State, r.status, r.history, r.mayBeOld = Working, nil, nil, false
	}
	if p.Metadata.Kind() == '{' {
		r.Metadata = p.Metadata
	}
	switch {
	case p.Artifact != nil:
		r.TaskID, r.State = cmp.Or(r.TaskID, p.TaskID), cmp.Or(r.State, Working)
		r.artifacts = withArtifact(r.artifacts, *p.Artifact, p.Append)
		r.held = withArtifact(r.held, *p.Artifact, p.Append)
		return true, nil
	case p.Status != nil && p.TaskID != "" && p.ID == nil:
		if r.status != nil {
			r.history = append(r.history, *r.status)
		}
		r.TaskID, r.State, r.status = p.TaskID, readState(p.Status.State), p.Status.Message
		return r.Pending(), nil
	case p.Status != nil:
		opens := r.State == ""
		r.addTask(p)
		// A stream may open with the task as it was left, still asking for the input that it now has.
		r.mayBeOld = opens && r.Route.Stream && r.Before != nil && r.State == InputRequired
		return r.Pending() || r.mayBeOld, nil
	case p.Parts == nil && p.Content == nil && p.MessageID == "":
		return false, ErrNotA2A
	case p.isUsers():
		return true, nil
	case r.TaskID != "":
		r.history, r.loose = append(r.history, p.content), true
		return true, nil
	}
	if r.status != nil {
		r.history = append(r.history, *r.status)
	}
	r.State, r.MessageID, r.status = Completed, p.MessageID, &p.content
	return len(r.Said().Spoken) == 0, nil
}

// End is called when no more payloads will come. A task whose stream ended on a
// message has answered with it.
func (r *Reply) End() {
	if r.loose && r.Pending() {
		r.State, r.status = Completed, &r.history[len(r.history)-1]
	}
}

// Pending says that the task is still at work.
func (r *Reply) Pending() bool { return r.State == Submitted || r.State == Working }

// addTask takes the task whole. What it held before this message is no answer to it.
func (r *Reply) addTask(p *payload) {
	r.TaskID, r.State, r.status = strings.Trim(string(p.ID), `"`), readState(p.Status.State), p.Status.Message
	r.held, r.artifacts, r.history = p.Artifacts, nil, p.History
	for i, message := range p.History {
		if message.isUsers() {
			r.history = p.History[i+1:]
		}
	}
	for _, artifact := range p.Artifacts {
		if r.Before != nil {
			artifact = r.Before.newIn(artifact)
		}
		r.artifacts = append(r.artifacts, artifact)
	}
	// A server may carry the last question along while the task is at work.
	if r.Before != nil && r.Pending() {
		r.status = nil
	}
}

// newIn returns an artifact without the parts that it already had in this reply.
func (r *Reply) newIn(artifact content) content {
	for _, old := range r.held {
		count := len(old.Parts)
		if old.ArtifactID == artifact.ArtifactID && count <= len(artifact.Parts) && slices.EqualFunc(old.Parts, artifact.Parts[:count], part.equal) {
			artifact.Parts = artifact.Parts[count:]
			break
		}
	}
	return artifact
}

// withArtifact replaces an artifact or adds to it. Some servers mark even the
// first chunk as one to append.
func withArtifact(artifacts []content, update content, appends bool) []content {
	i := slices.IndexFunc(artifacts, func(a content) bool { return a.ArtifactID == update.ArtifactID })
	// Two lists get each update, and must not grow in one array.
	update.Parts = slices.Clip(update.Parts)
	switch {
	case i < 0:
		return append(artifacts, update)
	case appends:
		artifacts[i].Parts = append(artifacts[i].Parts, update.Parts...)
	case len(update.Parts) > 0:
		artifacts[i] = update
	}
	return artifacts
}
