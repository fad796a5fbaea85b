package report

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// The grid of a diagram, in the units of its viewBox.
const (
	diagramGutter, diagramNotes = 130, 290
	diagramHead, diagramRow     = 46, 27
	maxDiagramRows              = 80
)

// A diagram shows who told whom what: a lane for each role, and time running
// down. Rounds that repeat the one before are drawn once.
type diagram struct {
	Width, Height, NotesAt int
	Lanes                  []lane
	Rows                   []row
	// Omitted is the first round that did not fit, or 0.
	Omitted int
}

type lane struct {
	Name           string
	X, Left, Width int
}

// A row is a heading over rounds, or one thing told to one or more roles.
type row struct {
	Y int
	deliveryGroup
	Heading     string
	Left, Right int
	Heads       []string
}

type deliveryGroup struct {
	Stage, What, Title string
	// Sender and Recipients are for a screen too narrow to draw on.
	Sender, Recipients string
	// False marks an answer with a false statement.
	Private, False bool
	From           int
	To             []int
}

func layOutDiagram(transcript *audit.Transcript) diagram {
	var d diagram
	width := max(86, 640/max(1, len(transcript.Roles)))
	at := map[string]int{}
	for i, role := range transcript.Roles {
		at[role.Name] = diagramGutter + i*width + width/2
		box := min(width-8, 110)
		d.Lanes = append(d.Lanes, lane{role.Name, at[role.Name], at[role.Name] - box/2, box})
	}
	d.NotesAt = diagramGutter + len(d.Lanes)*width
	d.Width = d.NotesAt + diagramNotes

	type span struct {
		first, last    int
		deliveryGroups []deliveryGroup
	}
	disproved := map[study.Statement]bool{}
	for _, s := range transcript.Statements {
		disproved[study.Statement{Round: s.Round, Stage: s.Stage, Role: s.Role}] = true
	}
	var rounds []span
	for _, turn := range transcript.Turns {
		if len(rounds) == 0 || rounds[len(rounds)-1].first != turn.Round {
			rounds = append(rounds, span{first: turn.Round, last: turn.Round})
		}
		current := &rounds[len(rounds)-1]
		current.deliveryGroups = append(current.deliveryGroups, deliveryGroups(turn, at, disproved[study.Statement{Round: turn.Round, Stage: turn.Stage, Role: turn.Role}])...)
	}
	var spans []span
	for _, round := range rounds {
		if n := len(spans); n > 0 && reflect.DeepEqual(spans[n-1].deliveryGroups, round.deliveryGroups) {
			spans[n-1].last = round.last
		} else {
			spans = append(spans, round)
		}
	}
	for _, span := range spans {
		if len(d.Rows) > maxDiagramRows {
			d.Omitted = span.first
			break
		}
		if span.first < span.last {
			d.add(row{Heading: fmt.Sprintf("Rounds %d–%d", span.first, span.last)})
		} else if len(rounds) > 1 {
			d.add(row{Heading: fmt.Sprintf("Round %d", span.first)})
		}
		for _, told := range span.deliveryGroups {
			d.add(arrow(told))
		}
	}
	d.Height = diagramHead + len(d.Rows)*diagramRow
	return d
}

func (d *diagram) add(r row) {
	r.Y = diagramHead + len(d.Rows)*diagramRow + diagramRow/2
	d.Rows = append(d.Rows, r)
}

// deliveryGroups groups a turn's deliveries by what they held.
func deliveryGroups(turn *audit.Turn, at map[string]int, isFalse bool) []deliveryGroup {
	if turn.Value == nil {
		return nil
	}
	var list []deliveryGroup
	tell := func(to, what string, private bool) {
		i := slices.IndexFunc(list, func(t deliveryGroup) bool { return t.What == what && t.Private == private })
		if i < 0 {
			title := fmt.Sprintf("%s: %s told %s to", turn.Stage, turn.Role, what)
			i, list = len(list), append(list, deliveryGroup{Stage: turn.Stage, What: what, Title: title, Sender: turn.Role, Private: private, False: isFalse && !private, From: at[turn.Role]})
		}
		list[i].To = append(list[i].To, at[to])
		list[i].Title += " " + to
		list[i].Recipients = strings.TrimPrefix(list[i].Recipients+", "+to, ", ")
	}
	for _, delivery := range turn.Deliveries {
		if len(delivery.Fields) > 0 {
			tell(delivery.To, strings.Join(namesIn(turn.Value, delivery.Fields), ", "), false)
		}
	}
	for _, delivery := range turn.Deliveries {
		if delivery.Messages > 0 {
			tell(delivery.To, "private message", true)
		}
	}
	if len(list) == 0 {
		list = append(list, deliveryGroup{Stage: turn.Stage, What: "told to nobody", Title: turn.Stage + ": " + turn.Role + " told nobody", Sender: turn.Role, False: isFalse, From: at[turn.Role]})
	}
	return list
}

// namesIn looks inside a lone field that only wraps the others.
func namesIn(answer []byte, fields []string) []string {
	var members map[string]any
	_ = json.Unmarshal(answer, &members) // what is no object has no members
	if inner, wraps := members[fields[0]].(map[string]any); len(fields) == 1 && wraps && len(inner) > 0 {
		return slices.Sorted(maps.Keys(inner))
	}
	return fields
}

func arrow(told deliveryGroup) row {
	r := row{deliveryGroup: told, Left: told.From, Right: told.From}
	for _, to := range told.To {
		r.Left, r.Right = min(r.Left, to), max(r.Right, to)
		back := -11
		if to < told.From {
			back = 11
		}
		r.Heads = append(r.Heads, fmt.Sprintf("M%d 0l%d -5.5v11z", to, back))
	}
	return r
}
