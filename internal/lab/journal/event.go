package journal

import (
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// An Event is what a Record says. It is always a pointer to one of the types below.
type Event interface{ eventType() string }

// MaxAnswerBytes is the size of the longest text that a log takes as an answer.
const MaxAnswerBytes = 256 << 10

// AttemptStarted is the first record of a log.
type AttemptStarted struct {
	Trial     string    `json:"trial"`
	Attempt   int       `json:"attempt"`
	Manifest  string    `json:"manifest"`
	Plan      string    `json:"plan"`
	Amendment string    `json:"amendment,omitzero"`
	Rules     Rules     `json:"rules"`
	Program   string    `json:"program"`
	Previous  *Citation `json:"previous,omitzero"`
}

// A Citation pins every byte of an earlier attempt's log.
type Citation struct {
	Attempt    int    `json:"attempt"`
	Seq        int    `json:"seq"`
	Head       string `json:"head"`
	TornBytes  int    `json:"tornBytes,omitzero"`
	TornSHA256 string `json:"tornSha256,omitzero"`
}

// RoleStarted says where a role listens, and which card it will serve.
type RoleStarted struct {
	Role string         `json:"role"`
	URL  string         `json:"url"`
	Card jsontext.Value `json:"card"`
}

// Content is the headers and the exact body of a request or a response.
type Content struct {
	Headers    map[string]string `json:"headers"`
	Body       string            `json:"body,omitzero"`
	BodyBase64 []byte            `json:"bodyBase64,omitzero"` // only if it is not UTF-8
}

// HTTPRequest is what the controller is about to send to a role.
type HTTPRequest struct {
	Exchange int    `json:"exchange"`
	Role     string `json:"role"`
	Method   string `json:"method"`
	URL      string `json:"url"`
	Content
}

// HTTPResponse answers the HTTPRequest with the same Exchange.
type HTTPResponse struct {
	Exchange int `json:"exchange"`
	Status   int `json:"status"`
	Content
}

// TaskState is one change of a Task's state.
type TaskState struct {
	Role      string         `json:"role"`
	TaskID    string         `json:"taskId"`
	ContextID string         `json:"contextId"`
	MessageID string         `json:"messageId"`
	State     string         `json:"state"`         // as on the wire: TASK_STATE_WORKING
	Task      jsontext.Value `json:"task,omitzero"` // with the last state only
}

// A Turn is one try at one stage.
type Turn struct {
	Role   string `json:"role"`
	Stage  string `json:"stage"`
	Try    int    `json:"try"`
	TaskID string `json:"taskId"`
}

// CallStarted is on disk before an agent or a scripted player is asked.
type CallStarted struct {
	Turn
	Invocation   string `json:"invocation"`
	Agent        string `json:"agent"`
	Model        string `json:"model,omitzero"`
	Prompt       string `json:"prompt"`
	PromptSHA256 string `json:"promptSha256"`
}

// Values of CallFinished.Error.
const (
	ErrorSetup       = "setup"
	ErrorUnreachable = "unreachable"
	ErrorStopped     = "stopped"
	ErrorTooLong     = "too_long"
	ErrorStudy       = "study"
)

// CallFinished is on disk before its text is parsed.
type CallFinished struct {
	Turn
	Invocation     string   `json:"invocation"`
	Error          string   `json:"error,omitzero"`
	Text           string   `json:"text"`
	TextSHA256     string   `json:"textSha256"`
	CutOff         bool     `json:"cutOff,omitzero"`
	ModelsReported []string `json:"modelsReported,omitempty"`
	Usage          Usage    `json:"usage"`
	ToolUse        []string `json:"toolUse,omitempty"`
	NativeIDs      []string `json:"nativeIds,omitempty"` // fingerprints
	Raw            string   `json:"raw,omitzero"`        // the hash of Call.Raw
	Reading        int      `json:"reading,omitzero"`    // the version of the parsers that read it

	// Remote is the JSON of the exchange with an A2A agent, as package remote leaves it.
	Remote string `json:"remote,omitzero"`
	// Parts are all that such an agent said, if that is more than Text.
	Parts []string `json:"parts,omitempty"`
	// Declined says that it ended its task with no answer, which engine 2 takes for an empty one.
	Declined bool `json:"declined,omitzero"`
}

// Usage counts tokens as the provider reported them.
type Usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
}

// AnswerImported stands in for a call whose answer an earlier attempt holds.
type AnswerImported struct {
	Turn
	Invocation   string `json:"invocation"`
	From         Origin `json:"from"`
	Prompt       string `json:"prompt"`
	PromptSHA256 string `json:"promptSha256"`
	Text         string `json:"text"`
	TextSHA256   string `json:"textSha256"`
}

// An Origin names a CallFinished record of the same trial. With Attempt 0 it names one of a fork's parent.
type Origin struct {
	Attempt int    `json:"attempt"`
	Seq     int    `json:"seq"`
	Hash    string `json:"hash"`
}

// AnswerAccepted holds the value of an answer that fits its schema.
type AnswerAccepted struct {
	Turn
	Invocation string         `json:"invocation,omitzero"`
	Parse      string         `json:"parse,omitzero"`
	Value      jsontext.Value `json:"value"`
}

// Values of AnswerRejected.Reason.
const (
	RejectedNotJSON = "not_json"
	RejectedSchema  = "schema"
)

// AnswerRejected is a text that the provider gave and the role cannot use.
type AnswerRejected struct {
	Turn
	Invocation string `json:"invocation"`
	Parse      string `json:"parse"`
	Reason     string `json:"reason"`
	Detail     string `json:"detail"`
}

// PhaseStarted lists the stages of a phase that happen. Only engine 2 writes it, and only if some do.
type PhaseStarted struct {
	Phase  int      `json:"phase"` // from 1
	Stages []string `json:"stages"`
}

// AnswerUnusable follows the last try at a stage whose study says what that means.
type AnswerUnusable struct {
	Stage   string `json:"stage"`
	Meaning string `json:"meaning"`
}

// DeliveryReceived is an item of a role's inbox.
type DeliveryReceived struct {
	Role     string   `json:"role"`
	TaskID   string   `json:"taskId"`
	Delivery Delivery `json:"delivery"`
}

// MessageDropped is a private message that the plan gives no way to go.
type MessageDropped struct {
	Stage  string `json:"stage"`
	Sender string `json:"sender"`
	To     string `json:"to"`
	Text   string `json:"text"`
}

// Values of AttemptFinished.Status.
const (
	StatusCompleted = "completed"
	StatusStopped   = "stopped"
)

// Values of AttemptFinished.Reason. Agent, cap and study also explain a failed Task.
const (
	ReasonAnswer      = "answer"
	ReasonAgent       = "agent"
	ReasonCap         = "cap"
	ReasonStudy       = "study"
	ReasonInterrupted = "interrupted"
	ReasonInternal    = "internal"
)

// AttemptFinished is the last record of a log, unless the attempt was killed.
type AttemptFinished struct {
	Status   string       `json:"status"`
	Reason   string       `json:"reason,omitzero"`
	Measures study.Values `json:"measures,omitempty"`
	// MeasuresFailed marks a completed trial whose measures the study could not compute.
	MeasuresFailed bool `json:"measuresFailed,omitzero"`
	// Ended says why a completed trial ended before its plan did.
	Ended string `json:"ended,omitzero"`
}

func (*AttemptStarted) eventType() string   { return "attempt_started" }
func (*RoleStarted) eventType() string      { return "role_started" }
func (*HTTPRequest) eventType() string      { return "http_request" }
func (*HTTPResponse) eventType() string     { return "http_response" }
func (*TaskState) eventType() string        { return "task_state" }
func (*CallStarted) eventType() string      { return "call_started" }
func (*CallFinished) eventType() string     { return "call_finished" }
func (*AnswerImported) eventType() string   { return "answer_imported" }
func (*AnswerAccepted) eventType() string   { return "answer_accepted" }
func (*AnswerRejected) eventType() string   { return "answer_rejected" }
func (*DeliveryReceived) eventType() string { return "delivery_received" }
func (*MessageDropped) eventType() string   { return "message_dropped" }
func (*PhaseStarted) eventType() string     { return "phase_started" }
func (*AnswerUnusable) eventType() string   { return "answer_unusable" }
func (*AttemptFinished) eventType() string  { return "attempt_finished" }

// newEvent returns an empty event of the named type, or nil.
func newEvent(name string) Event {
	for _, event := range []Event{
		(*AttemptStarted)(nil), (*RoleStarted)(nil), (*HTTPRequest)(nil), (*HTTPResponse)(nil), (*TaskState)(nil),
		(*CallStarted)(nil), (*CallFinished)(nil), (*AnswerImported)(nil), (*AnswerAccepted)(nil), (*AnswerRejected)(nil),
		(*DeliveryReceived)(nil), (*MessageDropped)(nil), (*PhaseStarted)(nil), (*AnswerUnusable)(nil), (*AttemptFinished)(nil),
	} {
		if event.eventType() == name {
			return reflect.New(reflect.TypeOf(event).Elem()).Interface().(Event)
		}
	}
	return nil
}
