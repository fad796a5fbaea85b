package web

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/must"
)

// patience is long, since a busy machine is no failure.
const patience = time.Minute

// doubleClick is how long a page ignores what could be the second half of one.
const doubleClick = 600 * time.Millisecond

// A tab is used as a browser agent uses one: it reads the accessibility tree,
// and acts with the mouse and the keyboard alone.
type tab struct {
	*testing.T
	ctx context.Context
}

func openTab(browser context.Context, t *testing.T, scripts bool) tab {
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	t.Cleanup(closeTab)
	b := tab{t, ctx}
	_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !scripts})
	b.check(err)
	ctx, stop := context.WithTimeout(ctx, 2*patience)
	t.Cleanup(stop)
	return tab{t, ctx}
}

func (b tab) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b tab) open(address string) {
	b.Helper()
	b.check(chromedp.Do(b.ctx, chromedp.Navigate(address)))
	b.settle()
}

// settle waits until the page takes any click.
func (b tab) settle() {
	for must.Get(chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.querySelector(".shield") != null || document.getAnimations().some(a => a.animationName == "settle")`))) {
		time.Sleep(20 * time.Millisecond)
	}
}

// A thing is a node of the accessibility tree.
type thing struct {
	*accessibility.Node
	role, name, description string
	// form is the name of the form that it is in.
	form string
}

// things returns the page in reading order.
func (b tab) things() (all []thing) {
	b.Helper()
	tree, err := chromedp.Call(b.ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	b.check(err)
	text := func(value *accessibility.Value) (text string) {
		if value != nil {
			_ = json.Unmarshal(value.Value, &text) // what is no string is no name
		}
		return text
	}
	nodes := map[accessibility.NodeID]*accessibility.Node{}
	for _, node := range tree.Nodes {
		nodes[node.NodeID] = node
	}
	var walk func(node *accessibility.Node, form string)
	walk = func(node *accessibility.Node, form string) {
		it := thing{node, text(node.Role), strings.TrimSpace(text(node.Name)), text(node.Description), form}
		if !node.Ignored {
			all = append(all, it)
		}
		if it.role == "form" {
			form = it.name
		}
		for _, id := range node.ChildIDs {
			if child := nodes[id]; child != nil {
				walk(child, form)
			}
		}
	}
	walk(tree.Nodes[0], "")
	return all
}

func (b tab) text() string {
	var words []string
	for _, it := range b.things() {
		if it.role == "StaticText" {
			words = append(words, it.name)
		}
	}
	return strings.Join(words, " ")
}

// see waits for the page to say each phrase, in any letter case.
func (b tab) see(phrases ...string) {
	b.Helper()
	text, deadline := b.text(), time.Now().Add(patience)
	for _, phrase := range phrases {
		for ; !strings.Contains(strings.ToLower(text), strings.ToLower(phrase)); text = b.text() {
			if time.Now().After(deadline) {
				b.Fatalf("the page does not say %q:\n%s", phrase, text)
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (b tab) first(what string, fits func(thing) bool) thing {
	b.Helper()
	for _, it := range b.things() {
		if fits(it) {
			return it
		}
	}
	b.Fatalf("the page has no %s:\n%s", what, b.text())
	return thing{}
}

func (b tab) find(role, name string) thing {
	b.Helper()
	return b.first(role+" "+name, func(it thing) bool { return it.role == role && it.name == name })
}

// clickOn aims at the middle of a thing, so it misses one that is covered or off the page.
func (b tab) clickOn(it thing) chromedp.Action[chromedp.Void] {
	b.Helper()
	_, err := chromedp.Call(b.ctx, dom.ScrollIntoViewIfNeeded, dom.ScrollIntoViewIfNeededParams{BackendNodeID: it.BackendDOMNodeID})
	b.check(err)
	boxes, err := chromedp.Call(b.ctx, dom.GetContentQuads, dom.GetContentQuadsParams{BackendNodeID: it.BackendDOMNodeID})
	b.check(err)
	box := boxes.Quads[0]
	return chromedp.MouseClickXY((box[0]+box[4])/2, (box[1]+box[5])/2)
}

func (b tab) click(it thing) {
	b.Helper()
	b.check(chromedp.Do(b.ctx, b.clickOn(it)))
}

// follow clicks, and waits for the next page.
func (b tab) follow(it thing) {
	b.Helper()
	_, err := chromedp.RunResponse(b.ctx, b.clickOn(it))
	b.check(err)
	b.settle()
}

func (b tab) press(button string) {
	b.Helper()
	b.follow(b.find("button", button))
}

// fill clicks the label of a form's field, and types. That also chooses from a list.
func (b tab) fill(form, label, keys string) {
	b.Helper()
	b.click(b.first("label "+label, func(it thing) bool { return it.role == "StaticText" && it.name == label && it.form == form }))
	b.check(chromedp.Do(b.ctx, chromedp.KeyEvent(keys)))
}
