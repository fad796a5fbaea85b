package audit

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// transcriptPromptBytes is how much of a run's prompts its transcripts hold.
// Each prompt repeats the past, so they are most of a long run's logs.
const transcriptPromptBytes = 8 << 20

// A Transcript is what the audit saw in the last attempt at a trial.
type Transcript struct {
	Trial study.Trial
	File  string
	Roles []study.Role
	Turns []*Turn // in the plan's order
	Review
	// ParentLog is the hash of the last record of the log that a fork's trial comes from, and Head that of this one.
	ParentLog, Head string
}

// A Turn is one try at one stage.
type Turn struct {
	ID          string // the stage's
	Round       int
	Stage, Role string
	Try         int
	Record      int
	// Agent is the label of who answered, and "" for a rule.
	Agent    string
	Imported bool
	// Shared says that a fork took it from its parent.
	Shared bool
	// Given says why no agent answered, if none did.
	Given string
	// Prompt is what an agent read, unless there was no room left for it.
	Prompt string
	// Heard is what was delivered to the role since its last answer.
	Heard []study.Received
	Text  string
	// Parts are all that an A2A agent said, if that is more than Text.
	Parts []string
	// Value is nil unless the answer was accepted, and Failure may then say why.
	Value      jsontext.Value `json:",omitzero"`
	Failure    string
	Deliveries []Delivered
	Messages   []Message
}

// Delivered is one delivery of a turn's answer, as it was on the wire.
type Delivered struct {
	To       string
	Fields   []string
	Messages int
}

// A Message is a private message that an answer held.
type Message struct {
	To, Text  string
	Delivered bool
}

// An AnswerFile is an answer's text, and its name in a package.
type AnswerFile struct{ Name, Text string }

func (a *attempt) keepAnswer(stage string, try int, text string) {
	name := fmt.Sprintf("%s%s/attempt-%03d/%s.try-%d.txt", AnswersDir, a.id.trial, a.Number, stage, try)
	if _, twice := a.answers[name]; twice {
		return
	}
	a.answers[name] = Hash(text)
	if a.options.Transcripts {
		a.Answers = append(a.Answers, AnswerFile{name, text})
	}
}

func (a *attempt) transcribe(x *exchange, turn *Turn) {
	if !a.options.Transcripts || a.cited {
		return
	}
	s := x.question.stage
	a.promptRoom -= len(turn.Prompt)
	if a.promptRoom < 0 {
		turn.Prompt = ""
	}
	for _, m := range slices.Backward(x.question.recalls) {
		if m.said != nil {
			break
		}
		turn.Heard = append(turn.Heard, *m.heard)
	}
	slices.Reverse(turn.Heard)
	if turn.Value != nil {
		turn.Messages = slices.Clone(s.messages)
	}
	s.turns = append(s.turns, turn)
}

func (t *Turn) delivered(to string, fields, texts []string) {
	t.Deliveries = append(t.Deliveries, Delivered{to, fields, len(texts)})
	for i, message := range t.Messages {
		if len(texts) > 0 && message.To == to && message.Text == texts[0] {
			t.Messages[i].Delivered, texts = true, texts[1:]
		}
	}
	// Only a faulty run delivers what the answer did not address to this role.
	for _, text := range texts {
		t.Messages = append(t.Messages, Message{to, text, true})
	}
}

func (a *attempt) transcript() *Transcript {
	transcript := &Transcript{Trial: a.planned, File: a.file, Roles: a.plan.Roles, Review: a.reviewed, ParentLog: a.parentLog, Head: a.end.Head}
	for _, planned := range a.plan.Stages() {
		transcript.Turns = append(transcript.Turns, a.stages[planned.ID].turns...)
	}
	return transcript
}
