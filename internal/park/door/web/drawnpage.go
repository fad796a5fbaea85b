package web

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/view"
)

// A drawnPage is an observation's "page", drawn as a browser would draw it. Each
// element does what it would do on a real page, judged only by its role and its
// place, so that the drawing tells no more than the observation does. It is one
// form, so that no button loses what stands in a text box.
type drawnPage struct {
	Post          post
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
	// Box names a text box's field, in a way that outlasts its id. Text is what
	// stands in it, which differs from Value until the rider has pressed Type.
	Box, Text string
	// Control is nil if the ride has no action for this element.
	Control *control
	// Accept is the other way out of a dialog.
	Accept *control
	Rest   view.Value
}

// A control is a button whose arguments the page fills in, but for a text box's text.
type control struct {
	Type, Description string
	fields            url.Values
}

// Press is the button's value: the fields of its action's own form.
func (c control) Press() string { return c.fields.Encode() }

// drawPage returns nil unless page has a list of elements, each with an id, a role and a label.
func drawPage(page view.Value, actions []*ride.ActionSpec, to post) *drawnPage {
	elements := page.Get("elements").Parts
	if len(elements) == 0 || slices.ContainsFunc(elements, func(e view.Value) bool {
		return !e.Get("id").IsString() || !e.Get("role").IsString() || !e.Get("label").IsString()
	}) {
		return nil
	}
	// What is drafted shows in the text boxes.
	drawn := &drawnPage{Post: to, URL: page.Get("url").Text, Revision: page.Get("revision").Text, Rest: page.Without("url", "revision", "elements", "drafted")}
	w := wiring{actions, drawn.Revision}
	previous, boxes := "", 0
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
			boxes++
			e.Value = oneLine.Replace(e.Value)
			e.Control, e.Box, e.Text = w.control(e.ID, typeText), fmt.Sprint("box ", boxes, " ", oneLine.Replace(e.Label)), e.Value
			if e.Control != nil {
				e.Control.fields.Set("box", e.Box)
			}
		case e.Role == "button" && previous == "textbox":
			e.Control = w.control(e.ID, submit, "CLICK")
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

// oneLine drops what a browser drops from the value of a text box.
var oneLine = strings.NewReplacer("\r", "", "\n", "")

// fill puts a form's text in the boxes, and returns those whose text the ride has not been given.
func (d *drawnPage) fill(form url.Values) (untyped []element) {
	for i := range d.Elements {
		e := &d.Elements[i]
		if e.Box != "" && e.Control != nil && form.Has(e.Box) && form.Get(e.Box) != e.Value {
			e.Text = form.Get(e.Box)
			untyped = append(untyped, *e)
		}
	}
	return untyped
}

// pressed reads the page's form. It returns the fields of the action that was asked
// for, and the text in the other boxes that has yet to be typed.
func (d *drawnPage) pressed(form url.Values) (action, untyped url.Values, err error) {
	waiting, press := d.fill(form), form.Get("press")
	if press == "" && len(waiting) == 0 {
		return nil, nil, park.Errorf(park.CodeBadRequest, "no box holds new text, so no step was used")
	}
	if press == "" { // the rider pressed Enter
		press = waiting[0].Control.Press()
	}
	action, _ = url.ParseQuery(press) // what cannot be read names no action
	if action.Get("type") == submit && len(waiting) > 0 {
		return nil, nil, park.Errorf(park.CodeBadRequest, "the text in “%s” would have been left out, so nothing was sent and no step was used. Press Type beside each box first", waiting[0].Label)
	}
	if action.Has("box") {
		action.Set("text", form.Get(action.Get("box")))
	}
	untyped = url.Values{}
	for _, e := range waiting {
		if e.Box != action.Get("box") {
			untyped.Set(e.Box, e.Text)
		}
	}
	return action, untyped, nil
}

const (
	submit   = "SUBMIT"
	dismiss  = "DISMISS_OVERLAY"
	accept   = "GRANT_PERMISSION"
	typeText = "TYPE"
)

// A wiring joins the elements of one revision of a page to the actions on offer.
type wiring struct {
	actions  []*ride.ActionSpec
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
		c := &control{Type: spec.Type, Description: spec.Description, fields: url.Values{"type": {spec.Type}}}
		for name, value := range map[string]string{"target": target, "revision": w.revision} {
			if spec.Arguments.Properties[name] != nil && value != "" {
				c.fields.Set(name, value)
			}
		}
		if !slices.ContainsFunc(spec.Arguments.Required, func(name string) bool {
			return !c.fields.Has(name) && (name != "text" || spec.Type != typeText)
		}) {
			return c
		}
	}
	return nil
}
