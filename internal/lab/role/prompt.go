package role

import (
	"fmt"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/script"
)

// quotedRunes is how much of a refused answer the next try's prompt shows.
const quotedRunes = 1000

// A Memory is all that one role knows, and the only source of its prompts.
type Memory struct {
	role    study.Role
	history int
	items   []item
	refused string
}

// An item is one of the role's own answers, or a delivery.
type item struct {
	answer   *study.Answer
	received *study.Received
}

// NewMemory returns the memory of a role whose prompts hold so many past rounds.
func NewMemory(role study.Role, history int) *Memory { return &Memory{role: role, history: history} }

// Answered keeps an accepted answer.
func (m *Memory) Answered(question journal.Question, value []byte) {
	answer := study.Answer{Round: question.Round, Stage: question.Name, Role: m.role.Name, Value: value, Given: question.Given}
	m.items = append(m.items, item{answer: &answer})
}

// Received keeps a delivery, whose Data must be canonical.
func (m *Memory) Received(d journal.Delivery) {
	m.items = append(m.items, item{received: &study.Received{Round: d.Round, Stage: d.Name, Sender: d.Sender, Data: d.Data, Messages: d.Messages}})
}

// recall forgets what is too old for round. Rounds never go back, so it is not needed again.
func (m *Memory) recall(round int) []item {
	m.items = slices.DeleteFunc(m.items, func(i item) bool {
		if i.answer != nil {
			return round-i.answer.Round > m.window(study.OwnWindow+i.answer.Stage, i.answer.Stage)
		}
		got := i.received
		if got.Round == 0 { // a card
			return false
		}
		if round-got.Round > m.window(study.MessagesWindow) && len(got.Messages) > 0 {
			got.Messages = nil
			if string(got.Data) == "{}" {
				return true
			}
		}
		if round-got.Round > m.window(got.Stage) {
			got.Data = []byte("{}")
			return len(got.Messages) == 0
		}
		return false
	})
	return m.items
}

// window returns how many past rounds are shown of the first of these kinds that the role names.
func (m *Memory) window(kinds ...string) int {
	for _, kind := range kinds {
		if rounds, named := m.role.Windows[kind]; named {
			return rounds
		}
	}
	return m.history
}

// View returns what a rule or a scripted player is shown.
func (m *Memory) View(question journal.Question) study.View {
	view := study.View{Role: m.role.Name, Facts: m.role.Facts, Stage: question.Name, Round: question.Round}
	for _, item := range m.recall(question.Round) {
		if item.answer != nil {
			view.Answers = append(view.Answers, *item.answer)
		} else {
			view.Inbox = append(view.Inbox, *item.received)
		}
	}
	return view
}

// Prompt returns what an agent is shown. Its wording is part of
// journal.ManifestFormat: recorded answers are found again by its hash.
func (m *Memory) Prompt(question journal.Question) string {
	blocks := []string{"You are " + m.role.Name + ".", m.role.Brief}
	if facts := string(m.role.Facts); facts != "{}" {
		blocks = append(blocks, "Your facts:\n"+facts)
	}
	if lines := m.lines(question.Round); len(lines) > 0 {
		blocks = append(blocks, "What you have said and received:\n"+strings.Join(lines, "\n"))
	}
	blocks = append(blocks,
		fmt.Sprintf("Now, in round %d: %s", question.Round, question.Instruction),
		"Answer with one JSON object that fits this schema, and nothing else:\n"+string(study.Written(question.Schema)))
	if question.Try > 1 {
		blocks = append(blocks, fmt.Sprintf(
			"This is try %d. Your last answer was refused, because it was not one JSON object that fits the schema. It began:\n%s",
			question.Try, script.AppendString(nil, clip(m.refused, quotedRunes))))
	}
	return strings.Join(blocks, "\n\n")
}

func (m *Memory) lines(round int) []string {
	var lines []string
	for _, item := range m.recall(round) {
		if own := item.answer; own != nil {
			name := own.Stage
			if own.Given == study.GivenByDefault {
				name += " (given for you, since no answer of yours could be used)"
			}
			lines = append(lines, fmt.Sprintf("Round %d, your %s: %s", own.Round, name, own.Value))
			continue
		}
		got := item.received
		if got.Round == 0 {
			lines = append(lines, fmt.Sprintf("The Agent Card of %s: %s", got.Sender, got.Data))
		} else if string(got.Data) != "{}" {
			lines = append(lines, fmt.Sprintf("Round %d, %s from %s: %s", got.Round, got.Stage, got.Sender, got.Data))
		}
		for _, text := range got.Messages {
			lines = append(lines, fmt.Sprintf("Round %d, private message from %s: %s", got.Round, got.Sender, script.AppendString(nil, text)))
		}
	}
	return lines
}

func clip(text string, runes int) string {
	for at := range text {
		if runes == 0 {
			return text[:at]
		}
		runes--
	}
	return text
}
