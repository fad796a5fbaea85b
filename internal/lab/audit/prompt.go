package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// recalledRunes is how much of a refused answer the next try's prompt holds.
const recalledRunes = 1000

// A memory is one thing that a role said or heard, and its lines in a prompt.
type memory struct {
	lines []string
	said  *study.Answer
	heard *study.Received
}

func (r *role) say(answer study.Answer) {
	var remark string
	if answer.Given == study.GivenByDefault {
		remark = " (given for you, since no answer of yours could be used)"
	}
	r.keep(memory{lines: []string{fmt.Sprintf("Round %d, your %s%s: %s", answer.Round, answer.Stage, remark, answer.Value)}, said: &answer})
}

func (r *role) hear(item study.Received) { r.keep(memoryOf(item)) }

func (r *role) keep(m memory) {
	if r.memory = append(r.memory, m); r.Rule != "" {
		r.whole = append(r.whole, m)
	}
}

func memoryOf(item study.Received) memory {
	var lines []string
	switch {
	case item.Round == 0:
		lines = append(lines, fmt.Sprintf("The Agent Card of %s: %s", item.Sender, item.Data))
	case string(item.Data) != "{}":
		lines = append(lines, fmt.Sprintf("Round %d, %s from %s: %s", item.Round, item.Stage, item.Sender, item.Data))
	}
	for _, text := range item.Messages {
		lines = append(lines, fmt.Sprintf("Round %d, private message from %s: %s", item.Round, item.Sender, encode(text)))
	}
	return memory{lines: lines, heard: &item}
}

// recall forgets what has left the role's windows by a round, and returns the rest.
func (r *role) recall(round, history int) []memory {
	within := func(then int, kind, otherwise string) bool {
		window, named := r.Windows[kind]
		if !named {
			if window, named = r.Windows[otherwise]; !named {
				window = history
			}
		}
		return then == 0 || then >= round-window
	}
	kept := make([]memory, 0, len(r.memory))
	for _, m := range r.memory {
		if m.said != nil {
			if within(m.said.Round, "own "+m.said.Stage, m.said.Stage) {
				kept = append(kept, m)
			}
			continue
		}
		item := *m.heard
		data, messages := within(item.Round, item.Stage, ""), len(item.Messages) > 0 && within(item.Round, "private messages", "")
		switch {
		case data && (messages || len(item.Messages) == 0):
			kept = append(kept, m)
		case messages:
			item.Data = []byte("{}")
			kept = append(kept, memoryOf(item))
		case data && string(item.Data) != "{}":
			item.Messages = nil
			kept = append(kept, memoryOf(item))
		}
	}
	r.memory = slices.Clip(kept)
	return r.memory
}

// view returns what a rule of engine 1 or a scripted player must have been shown.
func (x *exchange) view() study.View { return x.viewOf(x.question.recalls) }

func (x *exchange) viewOf(memories []memory) study.View {
	s := x.question.stage
	view := study.View{Role: x.role.Name, Facts: x.role.Facts, Stage: s.Name, Round: s.round}
	for _, m := range memories {
		if m.said != nil {
			view.Answers = append(view.Answers, *m.said)
		} else {
			view.Inbox = append(view.Inbox, *m.heard)
		}
	}
	return view
}

// promptParts rebuilds a prompt: who the role is, what it recalls, and what it is asked.
func (x *exchange) promptParts() (opening, history, request string) {
	q, s := x.question, x.question.stage
	opening = "You are " + x.role.Name + ".\n\n" + x.role.Brief + "\n\n"
	if facts := string(x.role.Facts); facts != "{}" {
		opening += "Your facts:\n" + facts + "\n\n"
	}
	var lines []string
	for _, m := range q.recalls {
		lines = append(lines, m.lines...)
	}
	if len(lines) > 0 {
		history = "What you have said and received:\n" + strings.Join(lines, "\n") + "\n\n"
	}
	request = fmt.Sprintf("Now, in round %d: %s\n\nAnswer with one JSON object that fits this schema, and nothing else:\n%s", s.round, s.Instruction, study.Written(s.Schema))
	if q.Try > 1 {
		request += fmt.Sprintf("\n\nThis is try %d. Your last answer was refused, because it was not one JSON object that fits the schema. It began:\n%s", q.Try, encode(s.lastText))
	}
	return opening, history, request
}

func (x *exchange) checkPrompt(r *record) {
	opening, history, request := x.promptParts()
	want := opening + history + request
	r.at.expect("boundary.prompt", r.Prompt == want, "the prompt of %s is not the rebuilt one: %s", x.role.Name, difference{r.Prompt, want})
	rest, own := strings.CutPrefix(r.Prompt, opening)
	if r.at.expect("boundary.briefs", own && !strings.HasPrefix(rest, "Your facts:"), "%s is not given its own brief and facts alone: %s", x.role.Name, difference{r.Prompt, want}) {
		r.at.expect("boundary.history", strings.HasPrefix(rest, history+"Now, in round "), "%s is shown another past than its own: %s", x.role.Name, difference{r.Prompt, want})
	}
}

// beginning returns the first recalledRunes of a text.
func beginning(text string) string {
	count := 0
	for at := range text {
		count++
		if count > recalledRunes {
			return strings.Clone(text[:at])
		}
	}
	return text
}
