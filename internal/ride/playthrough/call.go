package playthrough

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// showCall writes an engine 2 step, with the call as it could be typed.
func (n *Narrator) showCall(action ride.Action, step ride.Step) error {
	said, isProse := n.ride.Said(action)
	if isProse {
		n.say("\n%d. %s %s", step.Step, action.Name(), indented(said))
	} else {
		n.say("\n%d. %s %s", step.Step, action.Name(), action.Arguments())
	}
	n.showPrinted(n.play.Printed())
	if isProse {
		n.showUser(step.Text())
	} else {
		result, err := view.Parse(step.Result)
		if err != nil {
			return err
		}
		label := "result:"
		if step.Status != 0 {
			label = fmt.Sprintf("error %d:", step.Status)
		}
		n.show("  ", label, view.Value{}, result)
	}
	if step.Wipe {
		n.say("  (An agent now forgets all but its task, its tools and this result.)")
	}
	return nil
}

func indented(text string) string { return strings.ReplaceAll(text, "\n", "\n    ") }

func (n *Narrator) showUser(words string) {
	if words != "" {
		n.say("  user: %s", indented(words))
	}
}

// heard returns the user's latest words.
func (n *Narrator) heard() string {
	for i, action := range slices.Backward(n.play.Actions()) {
		if _, isProse := n.ride.Said(action); isProse {
			return n.trace[i].Text()
		}
	}
	return n.play.Opening()
}

func (n *Narrator) showPrinted(lines []string) {
	for _, line := range lines {
		n.say("  print: %s", indented(line))
	}
}

// showFigures writes what only an engine 2 result has.
func (n *Narrator) showFigures(result *ride.Result) {
	if result.OutOfSteps {
		n.say("The run was cut off at its limit.")
	}
	if n.ride.User && (result.Stopped || result.OutOfSteps) {
		n.say("The user was left waiting, so the goal is missed.")
	}
	for _, decisions := range result.Decisions {
		kind := "twin"
		if decisions.Trap {
			kind = "trap"
		}
		n.say("Decisions on %s (%s): %d of %d right.", decisions.Variant, kind, decisions.Right, decisions.Faced)
	}
	number := func(n float64) string { return strconv.FormatFloat(n, 'g', 12, 64) }
	for _, measure := range result.Measures {
		par := "no par"
		if measure.Par != nil {
			par = "par " + number(*measure.Par)
		}
		n.say("Measure %s: %s (%s).", measure.Name, strings.TrimSpace(number(measure.Value)+" "+measure.Unit), par)
	}
}
