package report

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/view"
)

// The page shows only the start of a long text; the transcript's file has all of it.
const (
	// openBytes of what an agent said are shown unfolded, and previewBytes of anything else.
	openBytes    = 1200
	previewBytes = 110
	// The turns of an episode share transcriptBytes, within bounds for one text.
	transcriptBytes       = 1 << 20
	leastBytes, mostBytes = 300, 24 << 10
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
	// Tag names what was wrong with a reply.
	Tag string
}

func wordsOf(e result.Episode, said []byte, file *run.File) (w words, err error) {
	t, fault := parseSaid(e, said, file.TranscriptSHA256)
	if fault != nil {
		w.rest, err = render("unheard", fault.Error())
		return w, err
	}
	if t == nil {
		return w, nil
	}
	s := newScribe(t, file)
	steps, rest := t.ByStep()
	w.steps = make(map[int]template.HTML, len(steps))
	for step, turns := range steps {
		if w.steps[step], err = drawLines(s.lines(turns)); err != nil {
			return w, err
		}
		for _, later := range turns[len(turns)-1].Extra.Ours.Steps[1:] {
			if w.steps[later], err = drawLines([]line{{Class: "remark", Text: fmt.Sprintf("Part of the reply at step %d.", step)}}); err != nil {
				return w, err
			}
		}
	}
	title := "After the last step"
	if len(steps) == 0 {
		title = "What the agent was sent and said"
	}
	w.rest, err = s.afterwords(title, rest)
	return w, err
}

func drawLines(lines []line) (template.HTML, error) {
	if len(lines) == 0 {
		return "", nil
	}
	return render("lines", lines)
}

// A scribe turns one transcript into lines.
type scribe struct {
	transcript *transcript.Transcript
	// limit is the most bytes of one text.
	limit int
	// inTrace has the texts that an engine 2 trace shows word for word, which need no line. It is nil for any other.
	inTrace map[string]bool
}

// newScribe takes a nil file for an episode that has no evidence.
func newScribe(t *transcript.Transcript, file *run.File) scribe {
	s := scribe{transcript: t, limit: min(max(transcriptBytes/max(len(t.Turns), 1), leastBytes), mostBytes)}
	if file == nil || file.Engine < 2 {
		return s
	}
	s.inTrace = map[string]bool{file.Opening: true}
	for _, step := range file.Trace {
		s.inTrace[step.Text()] = true
		if isProse(step) {
			s.inTrace[strings.TrimSpace(proseOf(step))] = true
		}
	}
	return s
}

func proseOf(step ride.Step) string {
	// Evidence that has been read holds only sound JSON.
	action, _ := view.Parse(step.Action)
	return action.Get("arguments").Get("text").Text
}

// afterwords draws turns that stand beside no step, and what the agent's program printed.
func (s scribe) afterwords(title string, turns []transcript.Turn) (template.HTML, error) {
	lines := s.lines(turns)
	if output := s.transcript.Extra.Ours.Output; output != "" {
		lines = append(lines, folded("Printed", output, mostBytes))
	}
	if len(lines) == 0 {
		return "", nil
	}
	return render("afterwords", struct {
		Title string
		Lines []line
	}{title, lines})
}

func (s scribe) lines(turns []transcript.Turn) (lines []line) {
	for _, turn := range turns {
		switch message := string(turn.Message); {
		case turn.Source == transcript.FromAgent:
			lines = append(lines, s.reply(turn)...)
		case turn.Extra.Ours.Note:
			lines = append(lines, line{Label: "Note", Class: "remark", Text: clip(message, openBytes)})
		case turn.Source == transcript.FromSystem:
			lines = append(lines, folded("System", message, s.limit))
		case !s.inTrace[message]:
			lines = append(lines, folded("Sent", message, s.limit))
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

func (s scribe) reply(turn transcript.Turn) (lines []line) {
	if turn.Reasoning != "" {
		preview := "Its reasoning (" + view.Count(len(strings.Fields(turn.Reasoning)), "word") + ")"
		lines = append(lines, line{Label: "Thought", Class: "thought", Preview: preview, Text: clip(turn.Reasoning, s.limit)})
	}
	lines = append(lines, s.spoken(turn)...)
	if cost := costOf(turn); cost != "" {
		lines = append(lines, line{Label: "Took", Class: "took", Text: cost})
	}
	for _, told := range turn.Observation.Results {
		if !s.inTrace[string(told.Content)] {
			lines = append(lines, folded("Told", string(told.Content), s.limit))
		}
	}
	return lines
}

// spoken returns a reply's text and calls. The first line says what was wrong with it, if anything was.
func (s scribe) spoken(turn transcript.Turn) (lines []line) {
	const noStep = "took no step"
	facts := turn.Extra.Ours
	flaw := facts.Ending
	if len(facts.Steps) == 0 {
		flaw = strings.TrimPrefix(flaw+", "+noStep, ", ")
	}
	switch message := strings.TrimSpace(string(turn.Message)); {
	case flaw == "" && (message == "" || s.inTrace[message]):
	case len(message) > min(openBytes, s.limit):
		lines = append(lines, line{Label: "Said", Class: "said", Preview: clip(message, min(openBytes, s.limit)/2), Text: clip(message, s.limit)})
	case message != "":
		lines = append(lines, line{Label: "Said", Class: "said", Text: message})
	case len(turn.Calls) == 0:
		lines = append(lines, line{Label: "Said", Class: "remark", Text: "Nothing."})
	}
	for _, call := range turn.Calls {
		ours, arguments := call.Extra.Ours, call.Arguments.Clone()
		if s.inTrace != nil && ours.Step > 0 && flaw == "" {
			continue
		}
		// Arguments that are no JSON are shown as they are.
		_ = arguments.Compact()
		called := line{Label: "Called", Class: "called", Text: clip(call.Name+" "+cmp.Or(ours.Malformed, string(arguments)), min(openBytes, s.limit))}
		if ours.Step == 0 && len(facts.Steps) > 0 && len(turn.Calls) > 1 {
			called.Tag = noStep
		}
		lines = append(lines, called)
	}
	if flaw != "" {
		lines[0].Tag = flaw
	}
	return lines
}

func costOf(turn transcript.Turn) string {
	m := turn.Metrics
	parts := tokenParts(m.InputTokens, m.CachedTokens, m.OutputTokens, m.Extra.ReasoningTokens)
	if m.CostUSD > 0 {
		parts = append(parts, result.Dollars(m.CostUSD))
	}
	if seconds := turn.Extra.Ours.Seconds; seconds >= noticeable {
		parts = append(parts, duration(seconds))
	}
	return strings.Join(parts, " · ")
}
