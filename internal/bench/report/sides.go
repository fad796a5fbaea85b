package report

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/view"
)

// A long pair shows the steps around its parting, and those around each side's problem.
const (
	stepsAroundParting = 40
	stepsAroundBlame   = 3
	// valueBytes is the most of one action or result that a card shows.
	valueBytes = 4 << 10
	// glanceBytes is the most HTML that is taken in at a glance, and so need not be folded.
	glanceBytes = 700
)

// proseStep is the name of the step that carries an agent's prose, unless its ride gives another.
const proseStep = "say"

// A stepCard is one side's step.
type stepCard struct {
	ID, Letter, Class string
	Step              int
	Type              string
	Arguments         template.HTML
	// Result is what the step returned in engine 2, and Answer is its heading.
	Answer string
	Result template.HTML
	Events []ride.Event
	Words  template.HTML
}

// A stepRow is both sides' step of one number. A side that has ended has no card.
type stepRow struct {
	// Skipped is how many steps are left out before this one.
	Skipped int
	Cards   [2]*stepCard
}

// A sidesPicture is two traces from where they part.
type sidesPicture struct {
	// Shared is how many steps they have in common, of which Before has the last.
	Shared   int
	Reworded bool
	Before   []*stepCard
	Saw      template.HTML
	Rows     []stepRow
}

// Parting returns the number of the first step that differs.
func (s sidesPicture) Parting() int { return s.Shared + 1 }

// Short tells whether Saw can stand unfolded.
func (s sidesPicture) Short() bool { return len(s.Saw) <= glanceBytes }

func (p *pair) stepID(side, step int) string { return fmt.Sprintf("%s.%d.step-%d", p.id, side, step) }

// parting returns how many steps the traces have in common. No two agents word
// their prose alike, so prose counts as the same if it had the same effect,
// unless wording is all that tells the two apart.
func parting(a, b []ride.Step) (shared int, reworded bool) {
	common := func(same func(x, y ride.Step) bool) (n int) {
		for n < min(len(a), len(b)) && same(a[n], b[n]) {
			n++
		}
		return n
	}
	exact := common(func(x, y ride.Step) bool { return sameJSON(x.Action, y.Action) })
	shared = common(func(x, y ride.Step) bool {
		return sameJSON(x.Action, y.Action) || isProse(x) && isProse(y) && sameJSON(x.Result, y.Result) && slices.Equal(x.Events, y.Events)
	})
	if shared == max(len(a), len(b)) {
		return exact, false
	}
	return shared, shared > exact
}

func isProse(step ride.Step) bool {
	action, err := ride.RecordedAction(step.Action)
	return err == nil && step.StateSHA256 != "" && action.Name() == proseStep
}

func sameJSON(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	// What can't be put in order is compared as it is.
	_, _ = a.Format(jsontext.ReorderRawObjects(true)), b.Format(jsontext.ReorderRawObjects(true))
	return bytes.Equal(a, b)
}

func (p *pair) draw() (template.HTML, error) {
	var files [2]*run.File
	var said [2]words
	for i, s := range p.sides {
		var err error
		if files[i], _, err = readEvidence(s.report.Folder, s.episode); err != nil {
			return "", err
		}
		if said[i], err = wordsOf(s.episode, readSaid(s.report.Folder, s.episode), files[i]); err != nil {
			return "", err
		}
	}
	var picture sidesPicture
	picture.Shared, picture.Reworded = parting(files[0].Trace, files[1].Trace)
	for _, step := range files[0].Trace[max(0, picture.Shared-stepsAroundParting):picture.Shared] {
		card := cardOf(step)
		card.ID = p.stepID(0, step.Step)
		picture.Before = append(picture.Before, card)
	}
	longer := slices.MaxFunc(files[:], func(a, b *run.File) int { return cmp.Compare(len(a.Trace), len(b.Trace)) })
	picture.Saw = seenBefore(longer, picture.Shared)
	skipped := 0
	for step := picture.Parting(); step <= len(longer.Trace); step++ {
		if !p.shows(step, picture.Shared) {
			skipped++
			continue
		}
		row := stepRow{Skipped: skipped}
		for i, file := range files {
			if step <= len(file.Trace) {
				card := cardOf(file.Trace[step-1])
				card.ID, card.Letter, card.Words = p.stepID(i, step), p.sides[i].letter, said[i].steps[step]
				row.Cards[i], p.blamed[i] = card, p.blamed[i] || p.sides[i].blame() == step
			}
		}
		picture.Rows, skipped = append(picture.Rows, row), 0
	}
	if skipped > 0 {
		picture.Rows = append(picture.Rows, stepRow{Skipped: skipped})
	}
	return render("sides", picture)
}

// blame returns the step to blame, or 0.
func (s side) blame() int {
	if s.episode.Problem == nil {
		return 0
	}
	return s.episode.Problem.Step
}

func (p *pair) shows(step, shared int) bool {
	near := func(s side) bool { return max(step-s.blame(), s.blame()-step) <= stepsAroundBlame }
	return step <= shared+stepsAroundParting || near(p.sides[0]) || near(p.sides[1])
}

// seenBefore draws what an agent had last been shown when it had taken so many steps.
func seenBefore(file *run.File, taken int) template.HTML {
	switch {
	case taken >= len(file.Trace):
		return ""
	case file.Engine == 1:
		// Evidence that has been read holds only sound JSON.
		seen, _ := view.Parse(file.Trace[taken].Observation)
		return valueHTML(seen.Scene())
	case taken > 0:
		return excerpt(file.Trace[taken-1].Result)
	}
	return textHTML(cmp.Or(file.Opening, file.Task))
}

func cardOf(step ride.Step) *stepCard {
	card := &stepCard{Step: step.Step, Events: slices.Clone(step.Events), Answer: "Result", Result: excerpt(step.Result)}
	for i, event := range step.Events {
		card.Events[i].Held = false
		if event.Type == ride.EventHazard || event.Type == ride.EventError && card.Class == "" {
			card.Class = string(event.Type)
		}
	}
	action, _ := view.Parse(step.Action)
	card.Type = clip(action.Get("type").Text, previewBytes)
	switch {
	case isProse(step):
		card.Arguments, card.Answer = textHTML(proseOf(step)), "The user’s answer"
	case len(step.Action) > valueBytes:
		card.Arguments = excerpt(step.Action)
	case step.StateSHA256 != "":
		card.Arguments = valueHTML(action.Get("arguments"))
	default:
		card.Arguments = valueHTML(action.Without("type"))
	}
	if step.Status != 0 {
		card.Answer = fmt.Sprint("Failed: ", step.Status)
	}
	return card
}

// excerpt lays out a JSON value, or shows the start of a long one as text.
func excerpt(text jsontext.Value) template.HTML {
	value, err := view.Parse(text)
	switch {
	case value.IsString():
		return textHTML(value.Text)
	case err != nil || len(text) > valueBytes:
		return textHTML(string(text))
	}
	return valueHTML(value)
}

func valueHTML(value view.Value) template.HTML {
	if value.IsEmpty() {
		return ""
	}
	// Drawing a value into memory can't fail.
	drawn, _ := value.HTML()
	return drawn
}

func textHTML(text string) template.HTML {
	if text == "" {
		return ""
	}
	return template.HTML(`<span class="text">` + template.HTMLEscapeString(clip(text, valueBytes)) + `</span>`)
}
