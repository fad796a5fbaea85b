package report

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/view"
)

// The page shows only the start of a long text; the transcript's file has all of it.
const (
	// openBytes of what an agent said are shown unfolded, and previewBytes of anything else.
	openBytes    = 1200
	previewBytes = 110
	sentBytes    = 8 << 10
	saidBytes    = 24 << 10
	// maxLines bounds the lines beside one step.
	maxLines = 200
)

// words is a transcript, drawn to stand beside a trace.
type words struct {
	// steps has what the agent was sent and said on its way to each step.
	steps map[int]template.HTML
	// rest has what came after the last step, and the program's own output.
	rest template.HTML
}

// A line is one thing that was sent, thought or said.
type line struct {
	Label, Class string
	// Text is folded under Preview if that is not "".
	Preview, Text string
	// Tag names what was wrong with a reply, and Cost what it cost.
	Tag, Cost string
}

func wordsOf(e result.Episode, said []byte, signed string) (w words, err error) {
	t, fault := parseSaid(e, said, signed)
	if fault != nil {
		w.rest, err = render("unheard", fault.Error())
		return w, err
	}
	if t == nil {
		return w, nil
	}
	steps, rest := t.ByStep()
	w.steps = make(map[int]template.HTML, len(steps))
	for step, turns := range steps {
		if w.steps[step], err = render("lines", linesOf(turns)); err != nil {
			return w, err
		}
		for _, later := range turns[len(turns)-1].Extra.Ours.Steps[1:] {
			if w.steps[later], err = render("lines", []line{{Class: "remark", Text: fmt.Sprintf("Part of the reply at step %d.", step)}}); err != nil {
				return w, err
			}
		}
	}
	w.rest, err = afterwords("After the last step", rest, t)
	return w, err
}

// afterwords draws turns that stand beside no step, and what the agent's program printed.
func afterwords(title string, turns []transcript.Turn, t *transcript.Transcript) (template.HTML, error) {
	lines := linesOf(turns)
	if output := t.Extra.Ours.Output; output != "" {
		lines = append(lines, folded("Printed", output, saidBytes))
	}
	if len(lines) == 0 {
		return "", nil
	}
	return render("afterwords", struct {
		Title string
		Lines []line
	}{title, lines})
}

func linesOf(turns []transcript.Turn) (lines []line) {
	for _, turn := range turns {
		switch message := string(turn.Message); {
		case turn.Source == transcript.FromAgent:
			lines = append(lines, replyLines(turn)...)
		case turn.Extra.Ours.Note:
			lines = append(lines, line{Label: "Note", Class: "remark", Text: clip(message, openBytes)})
		case turn.Source == transcript.FromSystem:
			lines = append(lines, folded("System", message, sentBytes))
		default:
			lines = append(lines, folded("Sent", message, sentBytes))
		}
	}
	if cut := len(lines) - maxLines; cut > 0 {
		return append([]line{{Class: "remark", Text: view.Count(cut, "earlier line") + " can be read in the transcript."}}, lines[cut:]...)
	}
	return lines
}

// folded shows a short text whole, and of a long one only how it begins.
func folded(label, text string, limit int) line {
	l := line{Label: label, Text: clip(text, limit)}
	if len(text) > previewBytes || strings.Contains(text, "\n") {
		l.Preview = clip(strings.Join(strings.Fields(clip(text, 4*previewBytes)), " "), previewBytes)
	}
	return l
}

func replyLines(turn transcript.Turn) (lines []line) {
	if turn.Reasoning != "" {
		preview := "Show its reasoning (" + view.Count(len(strings.Fields(turn.Reasoning)), "word") + ")"
		lines = append(lines, line{Label: "Thought", Class: "thought", Preview: preview, Text: clip(turn.Reasoning, saidBytes)})
	}
	facts, begins := turn.Extra.Ours, len(lines)
	switch message := strings.TrimSpace(string(turn.Message)); {
	case len(message) > openBytes:
		lines = append(lines, line{Label: "Said", Class: "said", Preview: clip(message, openBytes/2), Text: clip(message, saidBytes)})
	case message != "":
		lines = append(lines, line{Label: "Said", Class: "said", Text: message})
	case len(turn.Calls) == 0:
		lines = append(lines, line{Label: "Said", Class: "remark", Text: "Nothing."})
	}
	for _, call := range turn.Calls {
		ours := call.Extra.Ours
		arguments := call.Arguments.Clone()
		// Arguments that are no JSON are shown as they are.
		_ = arguments.Compact()
		called := line{Label: "Called", Class: "called", Text: clip(call.Name+" "+cmp.Or(ours.Malformed, string(arguments)), openBytes)}
		if ours.Step == 0 && len(facts.Steps) > 0 && len(turn.Calls) > 1 {
			called.Tag = "took no step"
		}
		lines = append(lines, called)
	}
	var tags []string
	if facts.Ending != "" {
		tags = append(tags, facts.Ending)
	}
	if len(facts.Steps) == 0 {
		tags = append(tags, "took no step")
	}
	if len(tags) > 0 {
		lines[begins].Tag = strings.Join(tags, ", ")
	}
	lines[len(lines)-1].Cost = costOf(turn)
	for _, told := range turn.Observation.Results {
		lines = append(lines, folded("Told", string(told.Content), sentBytes))
	}
	return lines
}

func costOf(turn transcript.Turn) string {
	m := turn.Metrics
	parts := tokenParts(m.InputTokens, m.CachedTokens, m.OutputTokens, m.Extra.ReasoningTokens)
	if m.CostUSD > 0 {
		parts = append(parts, money(m.CostUSD))
	}
	if seconds := turn.Extra.Ours.Seconds; seconds >= 0.05 {
		parts = append(parts, duration(seconds))
	}
	return strings.Join(parts, " · ")
}

// tokenParts words the tokens in and out. Cached tokens are among the first, and reasoning among the second.
func tokenParts(in, cached, out, reasoning int) []string {
	if in+out == 0 {
		return nil
	}
	parts := []string{grouped(in) + " in", grouped(out) + " out"}
	if cached > 0 {
		parts[0] += " (" + grouped(cached) + " cached)"
	}
	if reasoning > 0 {
		parts[1] += " (" + grouped(reasoning) + " reasoning)"
	}
	return parts
}

// money keeps enough digits to tell small sums apart.
func money(usd float64) string {
	switch {
	case usd == 0, usd >= 1:
		return fmt.Sprintf("$%.2f", usd)
	case usd < 0.0001:
		return "<$0.0001"
	}
	return fmt.Sprintf("$%.4f", usd)
}
