package web

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// A page of a conversation holds steps until it has this many, or this many bytes.
const pageSteps, pageBytes = 30, 128 << 10

// A conversation is what the rider of a live engine 2 run sees.
type conversation struct {
	participant
	Talk template.HTML
	// Earlier, if not zero, is the last step of the page before. Paged says that later steps follow.
	Earlier int
	Paged   bool
	// Say is the form for prose.
	Say   toolForm
	Tools []toolForm
}

// conversationOf shows the steps up to until, which is as a query gave it. It
// shows none from before the last wipe, which the rider is to have forgotten.
func conversationOf(p participant, until string, refused url.Values) (conversation, error) {
	shown, c := p.Run, conversation{participant: p}
	first, opening := 0, shown.Opening
	for i, step := range shown.Trace {
		if step.Wipe {
			first, opening = i, ""
		}
	}
	end := shown.Step
	if n, err := strconv.Atoi(until); err == nil && n > first && n < end {
		end, c.Paged = n, true
	}
	start := end
	for size := 0; start > first && end-start < pageSteps && size < pageBytes; start-- {
		size += len(shown.Trace[start-1].Action) + len(shown.Trace[start-1].Result)
	}
	if start > first {
		c.Earlier, opening = start, ""
	}
	for i, spec := range shown.Actions {
		form := toolFormOf(spec, fmt.Sprint("tool-", i+1), p.Post, refused)
		if spec.Prose {
			c.Say = form
		} else {
			c.Tools = append(c.Tools, form)
		}
	}
	var err error
	c.Talk, err = view.Conversation{Ride: shown.Rules, Opening: opening, Steps: shown.Trace[start:end], Prefix: stepPrefix}.HTML()
	return c, err
}

const stepPrefix = "run"

// landing is the fragment that brings a rider to the step just taken.
func landing(shown *park.Run) string {
	switch {
	case shown.Finish != nil:
		return ""
	case shown.Rules.Engine == 1:
		return "#news"
	}
	return fmt.Sprintf("#%s-step-%d", stepPrefix, shown.Step)
}

// lastWords draws the end of an engine 2 run for a rider who must learn nothing of its score.
func lastWords(rules *ride.Ride, trace []ride.Step) (template.HTML, error) {
	var last []ride.Step
	if len(trace) > 0 {
		last = append(last, trace[len(trace)-1].Visible())
	}
	return view.Conversation{Ride: rules, Steps: last, Prefix: stepPrefix}.HTML()
}
