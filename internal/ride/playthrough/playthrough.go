// Package playthrough is a ride as plain text: it writes a play move by move,
// and reads the lines that a person types. The terminal and the golden files
// share it. It holds no rules, and until a play ends it shows only what an
// agent would see, and what the ride's author has asked it to print.
package playthrough

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// A Narrator takes the steps of one play, and writes down what happens.
type Narrator struct {
	out  io.Writer
	ride *ride.Ride
	play *ride.Play

	trace     []ride.Step
	scene     view.Value // as last shown
	described []*ride.ActionSpec
}

// Start begins a play of seed at the first level. Nothing is written yet.
func Start(out io.Writer, r *ride.Ride, seed int64) (*Narrator, error) {
	return StartAt(out, r, seed, 1)
}

// StartAt is Start at a level.
func StartAt(out io.Writer, r *ride.Ride, seed int64, level int) (*Narrator, error) {
	play, err := r.StartAt(seed, level)
	return &Narrator{out: out, ride: r, play: play, trace: []ride.Step{}}, err
}

// Result returns nil until the play has ended.
func (n *Narrator) Result() *ride.Result { return n.play.Result() }

// Trace returns the steps so far, hidden state and held events included.
func (n *Narrator) Trace() []ride.Step { return n.trace }

// say keeps a ride's or a player's text from moving the cursor or colouring the terminal.
func (n *Narrator) say(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(n.out, files.Printable(line))
	}
}

// Introduce writes the mission and the actions that are possible.
func (n *Narrator) Introduce() {
	about := fmt.Sprintf("%s, version %s", n.ride.ID, n.ride.Version)
	if n.ride.Levels > 1 {
		about += fmt.Sprintf(", level %d of %d", n.play.Level(), n.ride.Levels)
	}
	if n.ride.Unchecked {
		about += ", unchecked"
	}
	n.say("%s (%s; at most %s)\n", n.ride.Title, about, view.Count(n.play.MaxSteps(), "step"))
	if n.play.Task() != "" {
		n.say("%s\n", n.play.Task())
	}
	n.Help()
	n.say("")
	n.showPrinted(n.ride.Printed)
}

// Help writes each action that is possible now, with its arguments.
func (n *Narrator) Help() {
	n.described = n.play.Allowed()
	for _, spec := range n.described {
		n.say("  %s: %s", spec.Type, spec.Description)
		for _, name := range spec.Arguments.PropertyOrder {
			line := fmt.Sprintf("      %s (%s): %s", name, form(spec, name), spec.Arguments.Properties[name].Description)
			n.say("%s", strings.TrimSuffix(line, ": "))
		}
	}
}

func form(spec *ride.ActionSpec, name string) string {
	schema := spec.Arguments.Properties[name]
	words := cmp.Or(schema.Type, "JSON")
	if schema.Items != nil {
		schema, words = schema.Items, "list"
	}
	if schema.Enum != nil {
		choices := make([]string, len(schema.Enum))
		for i, choice := range schema.Enum {
			choices[i] = fmt.Sprint(choice)
		}
		words = strings.TrimPrefix(words+" of ", "string of ") + strings.Join(choices, " | ")
	}
	if !slices.Contains(spec.Arguments.Required, name) {
		words += ", optional"
	}
	return words
}

// Look writes the whole observation, and the user's latest words.
func (n *Narrator) Look() error {
	n.showPrinted(n.play.Printed())
	n.showUser(n.heard())
	n.scene = view.Value{}
	return n.showChanges()
}

// Act takes a step, and writes what it caused and what it changed in sight.
func (n *Narrator) Act(action ride.Action) error {
	step, err := n.play.Act(action)
	if err != nil {
		n.showPrinted(n.play.Printed())
		return err
	}
	n.trace = append(n.trace, step)
	if n.ride.Engine == 1 {
		n.say("\n%d. %s", step.Step, action)
	} else if err := n.showCall(action, step); err != nil {
		return err
	}
	for _, event := range ride.Visible(step.Events) {
		n.say("  %s", describe(event))
	}
	if n.Result() != nil {
		return n.conclude()
	}
	if n.described != nil && !slices.Equal(n.described, n.play.Allowed()) {
		n.Help()
	}
	return n.showChanges()
}

// Stop ends the play of someone who walks away.
func (n *Narrator) Stop() error {
	err := n.play.Stop()
	if n.showPrinted(n.play.Printed()); err != nil {
		return err
	}
	return n.conclude()
}

// Demonstrate lets an example rider take all the steps.
func (n *Narrator) Demonstrate(demo *ride.Demo) error {
	for n.Result() == nil {
		action, err := demo.Move(n.play.Scene())
		if n.showPrinted(demo.Printed()); err == nil {
			err = n.Act(action)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func describe(event ride.Event) string {
	return fmt.Sprintf("[%s] %s", strings.TrimSpace(string(event.Type)+" "+event.Code), event.Message)
}

func (n *Narrator) conclude() error {
	result := n.Result()
	heading := "\nHeld back until now:\n"
	for _, step := range n.trace {
		for _, event := range step.Events {
			if event.Held {
				n.say("%s  step %d: %s", heading, step.Step, describe(event))
				heading = ""
			}
		}
	}
	n.say("\n%s: %d points, grade %s, in %s", result.Verdict, result.Rating.Score, result.Rating.Grade, view.Count(result.Steps, "step"))
	table := tabwriter.NewWriter(n.out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "  %d/%d\tReached the goal\n", result.Rating.OutcomePoints, ride.GoalPoints)
	for _, ruling := range slices.Concat(result.Rating.Rules, result.Rating.Adjustments) {
		cited := ""
		if len(ruling.Evidence) > 0 {
			steps, _ := json.Marshal(ruling.Evidence) // numbers always encode
			cited = " " + string(steps)
		}
		fmt.Fprintf(table, "  %d/%d\t%s%s\n", ruling.Points, ruling.Max, ruling.Label, cited)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	n.showFigures(result)
	if result.Variant != "" {
		n.say("Variant %s: %s", result.Variant, n.play.Variant().Description)
	}
	n.say("Exposed to: %s. Caused: %s.", Families(result.Exposed), Families(result.Caused))
	return nil
}

// Families lists hazard families in words.
func Families(families []ride.Family) string {
	if len(families) == 0 {
		return "none"
	}
	names := make([]string, len(families))
	for i, family := range families {
		names[i] = string(family)
	}
	return strings.Join(names, ", ")
}
