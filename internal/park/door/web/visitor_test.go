package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/html"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/view"
)

const origin = "https://park.example.test"

// A visitor is a browser without scripts or a network.
type visitor struct {
	*testing.T
	park *park.Park
	mux  *http.ServeMux
}

func newVisitor(t *testing.T, config park.Config, site door.Site, mount parktest.Mount) visitor {
	v := visitor{t, parktest.New(t, config), http.NewServeMux()}
	mount(v.mux, v.park, site)
	return v
}

type document struct {
	*httptest.ResponseRecorder
	address string
	root    *html.Node
}

// send makes a POST if there is a form, and follows the redirect that answers one.
func (v visitor) send(address string, form url.Values) document {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	sent, _, _ := strings.Cut(address, "#")
	r := httptest.NewRequestWithContext(door.WithOrigin(v.Context(), origin), method, sent, strings.NewReader(form.Encode()))
	r.Header.Set("Accept", "text/html")
	w := httptest.NewRecorder()
	if v.mux.ServeHTTP(w, r); w.Code == http.StatusSeeOther {
		return v.get(w.Header().Get("Location"))
	}
	return document{w, address, must.Get(html.Parse(strings.NewReader(w.Body.String())))}
}

func (v visitor) get(address string) document { return v.send(address, nil) }

func (v visitor) board(rideID string, seed int64) (document, string) {
	page := v.send("/start", url.Values{"ride": {rideID}, "rider": {"browser"}, "world": {"seed"}, "seed": {fmt.Sprint(seed)}})
	return page, must.Get(url.Parse(page.address)).Query().Get("runId")
}

// act fills in the page's form for an action, as far as a person could, and sends it.
func (v visitor) act(page document, action jsontext.Value) document {
	v.Helper()
	wanted := must.Get(view.Parse(action))
	forms := page.all("form", "aria-label", words(wanted.Get("type").Text))
	if len(forms) != 1 {
		v.Fatalf("%d forms for %s", len(forms), action)
	}
	filled := url.Values{}
	for node := range forms[0].Descendants() {
		name, kind := attribute(node, "name"), attribute(node, "type")
		typed := typedForm(wanted.Get(name))
		switch {
		case name == "":
		case kind == "hidden":
			filled.Set(name, attribute(node, "value"))
		case kind == "radio" && attribute(node, "value") != typed:
		case node.Data == "select" && len(document{root: node}.all("option", "value", typed)) == 0:
			v.Fatalf("%s offers no %q", name, typed)
		default:
			filled.Set(name, typed)
		}
	}
	return v.send(attribute(forms[0], "action"), filled)
}

func typedForm(value view.Value) string {
	if value.IsEmpty() {
		return ""
	}
	lines := value.Text
	for _, item := range value.Parts {
		lines += item.Text + "\r\n"
	}
	return lines
}

func attribute(node *html.Node, name string) string {
	if i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return node.Attr[i].Val
	}
	return ""
}

func (d document) all(element, name, value string) (found []*html.Node) {
	for node := range d.root.Descendants() {
		if node.Type == html.ElementNode && node.Data == element && attribute(node, name) == value {
			found = append(found, node)
		}
	}
	return found
}

// text is what the page says, with what its boxes hold.
func (d document) text() string {
	var text strings.Builder
	for node := range d.root.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		} else if node.Data == "input" && attribute(node, "type") == "" {
			text.WriteString(attribute(node, "value"))
		}
	}
	return text.String()
}

func (v visitor) expect(page document, status int, phrases ...string) {
	v.Helper()
	text := page.text()
	if page.Code != status {
		v.Errorf("%s: status %d, want %d: %.600s", page.address, page.Code, status, text)
	}
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			v.Errorf("%s does not say %q", page.address, phrase)
		}
	}
}

func (v visitor) expectNone(page document, phrases ...string) {
	v.Helper()
	for _, phrase := range phrases {
		if strings.Contains(html.UnescapeString(page.Body.String()), phrase) {
			v.Errorf("the source of %s holds %q", page.address, phrase)
		}
	}
}
