package transcript

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// An agent may send megabytes at every step. Each text is cut at longestText,
// and at shortText once the transcript holds fullText.
const (
	longestText = 1 << 20
	shortText   = 1 << 10
	fullText    = 16 << 20
)

// A Recorder writes down one episode as it happens. It is safe for many
// goroutines, and a nil Recorder records nothing.
type Recorder struct {
	// Price, if set before the first turn, gives the cost of a turn that came with none.
	Price func(Metrics) float64

	hide    func(string) string
	traceID string
	began   time.Time

	mutex sync.Mutex
	kept  Transcript
	// lastAt is when the agent was last sent something, or last spoke.
	lastAt time.Time
	// reply is the place in kept.Turns of the agent's latest turn, or -1.
	reply int
	size  int
}

// NewRecorder starts the transcript of an episode, and its W3C trace. Hide masks
// the secrets in a text.
func NewRecorder(agent Agent, hide func(string) string) *Recorder {
	now := time.Now()
	return &Recorder{hide: hide, traceID: randomHex(16), began: now, lastAt: now, reply: -1, kept: Transcript{Version: Version, Agent: agent}}
}

type contextKey struct{}

// NewContext returns a context under which calls to an agent are recorded by r.
func NewContext(ctx context.Context, r *Recorder) context.Context {
	return context.WithValue(ctx, contextKey{}, r)
}

// From returns the context's Recorder, or nil.
func From(ctx context.Context) *Recorder {
	r, _ := ctx.Value(contextKey{}).(*Recorder)
	return r
}

// TraceID returns the id of the episode's W3C trace.
func (r *Recorder) TraceID() string { return r.traceID }

// Traceparent returns the W3C header for one more call, or "" if r is nil. It
// is marked as sampled, so that the agent's own tracing keeps the episode.
func (r *Recorder) Traceparent() string {
	if r == nil {
		return ""
	}
	return "00-" + r.traceID + "-" + randomHex(8) + "-01"
}

func randomHex(length int) string {
	id := make([]byte, length)
	rand.Read(id)
	return hex.EncodeToString(id)
}

// System records the system prompt.
func (r *Recorder) System(text string) { r.sent(Turn{Source: FromSystem}, text) }

// User records a message to the agent. Of a conversation that is sent whole each
// time, record only what is new.
func (r *Recorder) User(text string) { r.sent(Turn{Source: FromUser}, text) }

// Note records something that happened, and that the agent was not told.
func (r *Recorder) Note(text string) {
	r.sent(Turn{Source: FromSystem, Extra: Extra[TurnFacts]{Ours: TurnFacts{Note: true}}}, text)
}

func (r *Recorder) sent(turn Turn, text string) {
	r.change(func() {
		turn.Message = Text(text)
		r.add(turn)
	})
}

// Offer records the tools that the agent was offered. One of a name that was
// offered before is not recorded again.
func (r *Recorder) Offer(functions ...Function) {
	r.change(func() {
		for _, function := range functions {
			if !slices.ContainsFunc(r.kept.Agent.Tools, func(tool Tool) bool { return tool.Function.Name == function.Name }) {
				r.kept.Agent.Tools = append(r.kept.Agent.Tools, Tool{"function", function})
			}
		}
	})
}

// Reply records a turn of the agent's, and fills in its ID, Time, Source and
// Seconds. A call may lack an ID, and its Arguments may be any bytes.
func (r *Recorder) Reply(turn Turn) {
	r.change(func() {
		turn.Source = FromAgent
		turn.Extra.Ours.Seconds = seconds(time.Since(r.lastAt))
		r.reply = len(r.kept.Turns)
		r.add(turn)
	})
}

// Idle keeps a wait that was not the agent's out of the time of its next turn.
func (r *Recorder) Idle(wait time.Duration) {
	r.change(func() { r.lastAt = r.lastAt.Add(wait) })
}

// Result records what the agent was told of the first call of its latest reply
// that has no result yet. If there is no such call, it is a message from the user.
func (r *Recorder) Result(text string) {
	r.change(func() {
		turn, call := r.openCall()
		if call == nil {
			r.add(Turn{Source: FromUser, Message: Text(text)})
			return
		}
		turn.Observation.Results = append(turn.Observation.Results, Result{call.ID, Text(r.cut(text))})
		r.lastAt = time.Now()
	})
}

// Took ties a step of the ride, counted from 1, to the agent's latest reply and
// to the call whose Result comes next.
func (r *Recorder) Took(step int) {
	r.change(func() {
		turn, call := r.openCall()
		if turn != nil {
			turn.Extra.Ours.Steps = append(turn.Extra.Ours.Steps, step)
		}
		if call != nil {
			call.Extra.Ours.Step = step
		}
	})
}

// Output records what the agent's program printed, replies aside.
func (r *Recorder) Output(text string) {
	r.change(func() { r.kept.Extra.Ours.Output += r.cut(text) })
}

// File returns the transcript so far as a file, with its secrets masked.
func (r *Recorder) File(runID string) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.kept.RunID = runID
	r.kept.Extra.Ours.TraceID, r.kept.Extra.Ours.Seconds = r.traceID, seconds(time.Since(r.began))
	return r.kept.encode(r.hide)
}

func (r *Recorder) change(edit func()) {
	if r != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		edit()
	}
}

func (r *Recorder) openCall() (*Turn, *Call) {
	if r.reply < 0 {
		return nil, nil
	}
	turn := &r.kept.Turns[r.reply]
	if answered := len(turn.Observation.Results); answered < len(turn.Calls) {
		return turn, &turn.Calls[answered]
	}
	return turn, nil
}

// add appends a turn that happens now.
func (r *Recorder) add(turn Turn) {
	r.lastAt = time.Now()
	turn.Time = r.lastAt.UTC().Format("2006-01-02T15:04:05.000Z")
	r.keep(turn)
}

// keep numbers a turn, bounds its size, makes its calls valid ATIF and appends it.
func (r *Recorder) keep(turn Turn) {
	turn.ID = len(r.kept.Turns) + 1
	turn.Message, turn.Reasoning = Text(r.cut(string(turn.Message))), r.cut(turn.Reasoning)
	turn.Calls = slices.Clone(turn.Calls)
	for i := range turn.Calls {
		call := &turn.Calls[i]
		if call.ID == "" {
			call.ID = fmt.Sprintf("call_%d_%d", turn.ID, i+1)
		}
		call.ID, call.Name = r.cut(call.ID), r.cut(call.Name)
		written := r.cut(string(call.Arguments))
		if arguments := jsontext.Value(written); arguments.Kind() != '{' || !arguments.IsValid(lenient) {
			call.Arguments, call.Extra.Ours.Malformed = jsontext.Value("{}"), written
		}
	}
	for i, result := range turn.Observation.Results {
		turn.Observation.Results[i].Content = Text(r.cut(string(result.Content)))
	}
	if r.Price != nil && turn.Metrics.CostUSD == 0 {
		turn.Metrics.CostUSD = r.Price(turn.Metrics)
	}
	r.kept.Turns = append(r.kept.Turns, turn)
	r.kept.Totals.add(turn.Metrics)
}

func (r *Recorder) cut(text string) string {
	limit := longestText
	if r.size > fullText {
		limit = shortText
	}
	if len(text) > limit {
		// Half of a secret would no longer be recognised.
		text = r.hide(text)
		kept := min(limit, len(text))
		text = fmt.Sprintf("%s… (%d more bytes were not kept)", text[:kept], len(text)-kept)
	}
	r.size += len(text)
	return text
}

func seconds(elapsed time.Duration) float64 { return elapsed.Round(time.Millisecond).Seconds() }
