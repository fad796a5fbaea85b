package audit

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// A route is how far an attempt has come through its plan.
type route struct {
	stages map[string]*stage
	// phase is the one under way, and position the last delivery in it.
	phase    int
	position [2]int
	// unread holds completed stages by Task id, until they are read back.
	unread        map[string]*stage
	deliveriesDue int
}

// A stage is a planned stage and what has become of it.
type stage struct {
	*study.Stage
	phase, index, round int

	// skipped says that the study's rules leave it out, and unusable that no try gave an answer.
	skipped, unusable bool
	// given says why no agent gave its answer, if none did.
	given string

	tries int
	// refused says that the last try was refused, and lastText is how its answer began.
	refused  bool
	lastText string

	value              jsontext.Value
	messages           []Message
	taskID, artifactID string
	task               jsontext.Value
	readBack           bool

	told            []string
	toDrop, dropped []Message
	turns           []*Turn
}

func newRoute(plan *study.Plan) route {
	r := route{stages: map[string]*stage{}, unread: map[string]*stage{}, position: [2]int{-1, -1}}
	for p, phase := range plan.Phases {
		for i := range phase.Stages {
			r.stages[phase.Stages[i].ID] = &stage{Stage: &phase.Stages[i], phase: p, index: i, round: phase.Round}
		}
	}
	return r
}

// questionPart is the data part of a question.
type questionPart struct {
	Stage       string         `json:"stage"`
	Name        string         `json:"name"`
	Round       int            `json:"round"`
	Try         int            `json:"try"`
	Instruction string         `json:"instruction"`
	Schema      jsontext.Value `json:"schema"`
	Given       string         `json:"given"`

	stage *stage
	// recalls is what the role knew when it was asked.
	recalls []memory
}

func (a *attempt) ask(x *exchange) {
	at, q := x.request.at, &questionPart{}
	if !at.expectNil("wire.parts", decode(x.part, q)) {
		return
	}
	s := a.stages[q.Stage]
	if !at.expect("boundary.questions", s != nil && s.Role == x.role.Name, "the plan has no stage %.120q for %s", q.Stage, x.role.Name) {
		return
	}
	at.expect("boundary.questions", q.Name == s.Name && q.Round == s.round && q.Instruction == s.Instruction && sameJSON(q.Schema, s.Schema),
		"the name, round, instruction or schema of %s is not the plan's", s.ID)
	at.expect("boundary.order", s.phase >= a.phase, "%s is asked after a later phase has begun", s.ID)
	a.advance(at, s.phase)
	if a.engine() > 1 {
		at.expect("course.stages", !s.skipped && s.needsAnswer(), "%s is asked, and the study's rules leave it out", s.ID)
	}
	s.tries, s.given = s.tries+1, a.givenDue(s)
	at.expect("boundary.questions", q.Given == s.given, "the answer to %s is to be given by %.40q, where %q is due", s.ID, q.Given, s.given)
	if x.role.Rule != "" {
		s.given = study.GivenByRule
	}
	at.expect("answer.retries", q.Try == s.tries && (s.tries == 1 || s.refused), "%s is asked as try %d, which follows no refusal of try %d", s.ID, q.Try, q.Try-1)
	at.expect("answer.retries", s.tries-1 <= min(a.retriesAt(s), a.rules.Retries) || s.unusable, "%s is asked %d times, and the rules allow %d retries", s.ID, s.tries, a.retriesAt(s))
	s.refused = false
	q.stage, q.recalls, x.question = s, x.role.recall(s.round, a.Manifest.History), q
}

// carried returns the texts that an edge carries.
func (s *stage) carried(edge study.Delivery) []string {
	var texts []string
	for _, message := range s.messages {
		if edge.Messages && message.To == edge.To {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

func (s *stage) due(edge study.Delivery) bool {
	return len(edge.Fields) > 0 || len(s.carried(edge)) > 0
}

// undeliverable returns the messages that no edge carries.
func (s *stage) undeliverable() []Message {
	return slices.DeleteFunc(slices.Clone(s.messages), func(message Message) bool {
		return slices.ContainsFunc(s.Deliveries, func(edge study.Delivery) bool { return edge.Messages && edge.To == message.To })
	})
}

// privateMessages returns the items of an answer's messages that have a to and a text.
func privateMessages(value jsontext.Value) []Message {
	var answer struct {
		Messages any `json:"messages"`
	}
	_ = decode(value, &answer) // an answer that is no object has none
	items, _ := answer.Messages.([]any)
	var messages []Message
	for _, item := range items {
		fields, _ := item.(map[string]any)
		to, hasTo := fields["to"].(string)
		if text, hasText := fields["text"].(string); hasTo && hasText {
			messages = append(messages, Message{To: to, Text: text})
		}
	}
	return messages
}

func (a *attempt) messageDropped(r *record) {
	s := a.stages[r.Stage]
	if !r.at.expect("boundary.dropped", s != nil && s.Role == r.Sender && s.phase == a.phase, "%.120q is no stage of %.60q in this phase", r.Stage, r.Sender) {
		return
	}
	if a.settleFor(s); len(s.dropped) == 0 {
		s.toDrop = s.undeliverable()
	}
	message, n := Message{To: r.To, Text: r.Text}, len(s.dropped)
	r.at.expect("boundary.dropped", n < len(s.toDrop) && s.toDrop[n] == message, "it is not the next message of %s that nothing may carry", s.ID)
	s.dropped = append(s.dropped, message)
}

// deliveryPart is the data part of a delivery.
type deliveryPart struct {
	Stage      string         `json:"stage"`
	Name       string         `json:"name"`
	Round      int            `json:"round"`
	Sender     string         `json:"sender"`
	TaskID     string         `json:"taskId"`
	ArtifactID string         `json:"artifactId"`
	Data       jsontext.Value `json:"data"`
	Messages   []string       `json:"messages"`
}

func (a *attempt) deliver(x *exchange) {
	at, to, d := x.request.at, x.role.Name, &deliveryPart{}
	var data map[string]jsontext.Value
	if !at.expectNil("wire.parts", decode(x.part, d)) || !at.expectNil("wire.parts", decode(d.Data, &data)) {
		return
	}
	x.delivery = d
	if d.Stage == study.CardStage {
		a.discover(x)
		return
	}
	s := a.stages[d.Stage]
	if !at.expect("boundary.edges", s != nil, "the plan has no stage %.120q", d.Stage) {
		return
	}
	at.expect("boundary.sealed", s.value != nil && a.answered(s.phase), "%s is delivered to %s while a stage of its phase has no accepted answer", s.ID, to)
	if a.settleFor(s); s.value == nil {
		return
	}
	at.expect("boundary.source", d.Name == s.Name && d.Round == s.round && d.Sender == s.Role && d.TaskID == s.taskID && d.ArtifactID == s.artifactID,
		"it does not name the round, sender, Task %s and Artifact %s of %s", s.taskID, s.artifactID, s.ID)

	index := slices.IndexFunc(s.Deliveries, func(edge study.Delivery) bool { return edge.To == to })
	var edge study.Delivery
	if index >= 0 {
		edge = s.Deliveries[index]
	}
	if at.expect("boundary.edges", s.due(edge) && !slices.Contains(s.told, to), "the plan has no delivery, or no second one, of %s to %s", s.ID, to) {
		position := [2]int{s.index, index}
		at.expect("boundary.order", s.phase == a.phase && slices.Compare(position[:], a.position[:]) > 0, "%s is delivered to %s out of turn", s.ID, to)
		a.position = position
	}
	s.told = append(s.told, to)

	var allowed map[string]jsontext.Value
	_ = decode(s.value, &allowed) // an answer that is no object has no fields
	maps.DeleteFunc(allowed, func(name string, _ jsontext.Value) bool { return !slices.Contains(edge.Fields, name) })
	got, want := string(canonical(d.Data)), encode(allowed)
	at.expect("boundary.fields", got == want, "%s gets other fields of %s than the plan allows: %s", to, s.ID, difference{got, want})
	at.expect("boundary.private-messages", slices.Equal(d.Messages, s.carried(edge)), "%s gets the messages %.100q, where %.100q are due", to, d.Messages, s.carried(edge))
	a.Counts.PrivateMessages += len(d.Messages)
	if n := len(s.turns); n > 0 {
		s.turns[n-1].delivered(to, slices.Sorted(maps.Keys(data)), d.Messages)
	}
}

func (a *attempt) checkReceipt(x *exchange) {
	at, d, done := x.request.at, x.delivery, x.workDone()
	at.expect("task.receipts", done == "delivery_received" || done == "" && x.task == nil, "the delivery's Task did %.200q", done)
	if kept := x.did("delivery_received"); kept != nil {
		kept.at.expect("boundary.inbox", sameJSON(kept.Delivery, x.part), "it is not what the request in record %d brought", at.record)
	}
	if t := x.task; t != nil {
		receipt := t.artifact("receipt", 1)
		t.at.expect("task.receipts", t.Status.State == stateCompleted && receipt != nil && string(canonical(receipt[0].Data)) == encode(map[string]string{"received": d.Stage}),
			"the Task is no receipt for %.120q", d.Stage)
	}
	x.role.hear(study.Received{Round: d.Round, Stage: d.Name, Sender: d.Sender, Data: canonical(d.Data), Messages: d.Messages})
}
