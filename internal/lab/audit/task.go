package audit

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	stateSubmitted = "TASK_STATE_SUBMITTED"
	stateWorking   = "TASK_STATE_WORKING"
	stateCompleted = "TASK_STATE_COMPLETED"
	stateFailed    = "TASK_STATE_FAILED"
)

// A task is an A2A Task as a response holds it.
type task struct {
	ID        string `json:"id"`
	ContextID string `json:"contextId"`
	Status    struct {
		State   string `json:"state"`
		Message struct {
			Parts []part `json:"parts"`
		} `json:"message"`
	} `json:"status"`
	Artifacts []struct {
		ID    string `json:"artifactId"`
		Name  string `json:"name"`
		Parts []part `json:"parts"`
	} `json:"artifacts"`

	text jsontext.Value
	at   place
}

type part struct {
	Text string         `json:"text"`
	Data jsontext.Value `json:"data"`
}

// artifact returns the parts of the Task's one Artifact, if it has that name and so many parts.
func (t *task) artifact(name string, parts int) []part {
	if len(t.Artifacts) != 1 || t.Artifacts[0].Name != name || len(t.Artifacts[0].Parts) != parts {
		return nil
	}
	return t.Artifacts[0].Parts
}

func (a *attempt) taskState(r *record) {
	x := a.byMessage[r.MessageID]
	if !r.at.expect("task.states", x != nil && x.role.Name == r.Role, "no message %.64q to %.60q awaits a response", r.MessageID, r.Role) {
		return
	}
	if len(x.states) == 0 {
		r.at.expect("task.ids", a.firstUse("task", r.TaskID), "the id %.64q is empty or was issued before", r.TaskID)
		a.byTask[r.TaskID] = x
		if x.role.context == "" {
			r.at.expect("task.context-owner", a.firstUse("context", r.ContextID), "the context %.64q is empty or is another's", r.ContextID)
			x.role.context = r.ContextID
		}
	}
	r.at.expect("task.context-kept", r.ContextID == x.role.context, "it is in the context %.64q, and that of %s is %.64q", r.ContextID, r.Role, x.role.context)
	due := [][]string{{stateSubmitted}, {stateWorking}, {stateCompleted, stateFailed}, nil}[min(len(x.states), 3)]
	x.states = append(x.states, r)
	r.at.expect("task.states", slices.Contains(due, r.State) && r.TaskID == x.states[0].TaskID, "the Task %.64q is %.40q, where %q is due", r.TaskID, r.State, due)
}

// taskWork files a record of what a role did under its Task.
func (a *attempt) taskWork(r *record) {
	a.checkContent(r)
	x := a.byTask[r.TaskID]
	if !r.at.expect("task.states", x != nil && x.role.Name == r.Role, "%s has no open Task %.64q", r.Role, r.TaskID) {
		return
	}
	r.at.expect("task.states", x.states[len(x.states)-1].State == stateWorking, "the Task is not working")
	x.work = append(x.work, r)
}

// workDone returns the types of the records of a Task's work.
func (x *exchange) workDone() string {
	types := make([]string, len(x.work))
	for i, r := range x.work {
		types[i] = r.Type
	}
	return strings.Join(types, " ")
}

// did returns the last record of a type in a Task's work, or nil.
func (x *exchange) did(kind string) *record {
	for _, r := range slices.Backward(x.work) {
		if r.Type == kind {
			return r
		}
	}
	return nil
}

func (a *attempt) taskResponse(x *exchange, r *record, result jsontext.Value) {
	delete(a.byMessage, x.call.Params.Message.MessageID)
	last := &record{}
	if len(x.states) > 0 {
		delete(a.byTask, x.states[0].TaskID)
		last = x.states[len(x.states)-1]
	}
	var wrapped struct {
		Task jsontext.Value `json:"task"`
	}
	t := &task{at: r.at}
	if !r.at.expect("http.bodies", decode(result, &wrapped) == nil && decode(wrapped.Task, t) == nil, "the result is not a Task") {
		return
	}
	t.text, x.task = wrapped.Task, t
	r.at.expect("task.states", len(x.states) == 3 && t.ID == last.TaskID && t.Status.State == last.State,
		"the Task %.64q is returned as %.40q, and the role's last of %d states was %.40q", t.ID, t.Status.State, len(x.states), last.State)
	r.at.expect("task.context-kept", t.ContextID == x.role.context, "the Task is in the context %.64q, and that of %s is %.64q", t.ContextID, x.role.Name, x.role.context)
	r.at.expect("task.stored", sameJSON(t.text, last.Task), "it is not the Task that the role kept in record %d", last.at.record)
	if t.Status.State == stateCompleted {
		r.at.expect("task.artifacts", len(t.Artifacts) == 1 && t.Artifacts[0].ID != "", "the Task has %d Artifacts, where one with an id is due", len(t.Artifacts))
	}
}

// checkWork comes when the response has arrived, or the log has ended without it.
func (a *attempt) checkWork(x *exchange) {
	switch {
	case x.question != nil:
		a.checkAnswer(x)
	case x.delivery != nil:
		a.checkReceipt(x)
	}
}

func (a *attempt) readBack(x *exchange, r *record, result jsontext.Value) {
	id := x.call.Params.ID
	s := a.unread[id]
	if r.at.expect("task.read-back", s != nil && s.Role == x.role.Name, "%.64q is no completed stage of %s that is still to be read back", id, x.role.Name) {
		r.at.expect("task.read-back", sameJSON(result, s.task), "it is not the Task that SendMessage returned")
		delete(a.unread, id)
		s.task, s.readBack = nil, true
	}
}
