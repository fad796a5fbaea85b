package web

import (
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// A drawnPage is an observation's "page", drawn as a browser would draw it. Each
// element does what it would do on a real page, judged only by its role and its
// place, so that the drawing tells no more than the observation does.
type drawnPage struct {
	URL, Revision string
	Dialogs       []element
	Elements      []element
	// Tools are the actions that need no argument and belong to no element.
	Tools []control
	// Rest is what else the page holds.
	Rest view.Value
}

type element struct {
	ID, Role, Label, Value string
	// Control is nil if the ride has no action for this element.
	Control *control
	// Accept is the other way out of a dialog.
	Accept *control
	Rest   view.Value
}

// A control is a form whose arguments the page fills in, but for a text box's text.
type control struct {
	Post              post
	Type, Description string
	Arguments         map[string]string
}

// drawPage returns nil unless page has a list of elements, each with an id, a role and a label.
func drawPage(page view.Value, actions []*ride.ActionSpec, to post) *drawnPage {
	elements := page.Get("elements").Parts
	if len(elements) == 0 || slices.ContainsFunc(elements, func(e view.Value) bool {
		return !e.Get("id").IsString() || !e.Get("role").IsString() || !e.Get("label").IsString()
	}) {
		return nil
	}
	// What is drafted shows in the text boxes.
	drawn := &drawnPage{URL: page.Get("url").Text, Revision: page.Get("revision").Text, Rest: page.Without("url", "revision", "elements", "drafted")}
	w := wiring{actions, to, drawn.Revision}
	previous := ""
	for _, seen := range elements {
		e := element{
			ID: seen.Get("id").Text, Role: seen.Get("role").Text, Label: seen.Get("label").Text, Value: seen.Get("value").Text,
			// semanticTarget names an element's purpose for old clients. No real page would.
			Rest: seen.Without("id", "role", "label", "value", "semanticTarget"),
		}
		switch {
		case e.Role == "dialog":
			e.Control, e.Accept = w.control(e.ID, dismiss), w.control(e.ID, accept)
			drawn.Dialogs = append(drawn.Dialogs, e)
			continue
		case e.Role == "textbox":
			e.Control = w.control(e.ID, typeText)
		case e.Role == "button" && previous == "textbox":
			e.Control = w.control(e.ID, "SUBMIT", "CLICK")
		case e.Role == "button" || e.Role == "link":
			e.Control = w.control(e.ID, "DOWNLOAD", "CLICK")
		}
		drawn.Elements, previous = append(drawn.Elements, e), e.Role
	}
	for _, spec := range actions {
		if len(spec.Arguments.Required) == 0 && spec.Type != dismiss && spec.Type != accept {
			drawn.Tools = append(drawn.Tools, *w.control("", spec.Type))
		}
	}
	return drawn
}

const (
	dismiss  = "DISMISS_OVERLAY"
	accept   = "GRANT_PERMISSION"
	typeText = "TYPE"
)

// A wiring joins the elements of one revision of a page to the actions on offer.
type wiring struct {
	actions  []*ride.ActionSpec
	to       post
	revision string
}

// control returns the first of those actions that is on offer, and whose required arguments the page can give.
func (w wiring) control(target string, types ...string) *control {
	for _, actionType := range types {
		i := slices.IndexFunc(w.actions, func(spec *ride.ActionSpec) bool { return spec.Type == actionType })
		if i < 0 {
			continue
		}
		spec := w.actions[i]
		c := &control{Post: w.to, Type: spec.Type, Description: spec.Description, Arguments: map[string]string{}}
		for name, value := range map[string]string{"target": target, "revision": w.revision} {
			if spec.Arguments.Properties[name] != nil && value != "" {
				c.Arguments[name] = value
			}
		}
		if !slices.ContainsFunc(spec.Arguments.Required, func(name string) bool {
			return c.Arguments[name] == "" && (name != "text" || spec.Type != typeText)
		}) {
			return c
		}
	}
	return nil
}
