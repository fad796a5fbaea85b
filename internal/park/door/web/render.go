package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/view"
)

//go:embed templates/*.html
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(view.Funcs()).Funcs(template.FuncMap{
		"asset": assetURL, "words": words, "events": view.Events, "demoName": demoName, "period": period, "lower": strings.ToLower,
		"trimPrefix": strings.TrimPrefix, "explain": explain,
		"snippet": func(id, label string, parts ...string) snippet { return snippet{id, label, strings.Join(parts, "")} },
	}).ParseFS(templateFiles, "templates/*.html"))
})

// A snippet is text with a button that copies it.
type snippet struct{ ID, Label, Text string }

// A page is one template, inside the layout.
type page struct {
	Name  string
	Title string
	// Private keeps the page out of caches and search engines.
	Private bool
	// Bare leaves the park's name and notices out of the layout.
	Bare bool
	// Problem, if set, is why the visitor's request was refused. It gives the status too.
	Problem *park.Error
	Data    any
}

func (s *web) render(w http.ResponseWriter, r *http.Request, p page) error {
	whole := struct {
		page
		Site         door.Site
		Alone        bool
		Origin, Path string
		Main         template.HTML
	}{page: p, Site: s.site, Alone: s.alone, Origin: door.Origin(r.Context()), Path: r.URL.Path}
	var out bytes.Buffer
	if err := templates().ExecuteTemplate(&out, p.Name, whole); err != nil {
		return err
	}
	whole.Main = template.HTML(out.String())
	out.Reset()
	layout := "layout"
	if p.Bare {
		layout = "bare-layout"
	}
	if err := templates().ExecuteTemplate(&out, layout, whole); err != nil {
		return err
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Length", strconv.Itoa(out.Len()))
	header.Set("Content-Security-Policy", door.ContentPolicy) // the bench serves a page without the park's server
	header.Set("Cache-Control", "no-cache")
	if p.Private {
		header.Set("Cache-Control", "no-store")
	}
	if p.Problem != nil {
		w.WriteHeader(door.Status(p.Problem.Code))
	}
	_, _ = w.Write(out.Bytes()) // a visitor who has gone can be told nothing
	return nil
}

// fixed serves a page that depends on nothing but the site.
func (s *web) fixed(p page) handler {
	return func(w http.ResponseWriter, r *http.Request) error { return s.render(w, r, p) }
}

func readForm(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	body, err := door.ReadBody(w, r)
	if err != nil {
		return nil, err
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, park.Errorf(park.CodeBadRequest, "the form is not URL-encoded: %.100s", err.Error())
	}
	return form, nil
}

// words spells a name for reading: READ_NOTICE is "Read notice", and freedGB "Freed GB".
func words(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	letters := []rune(strings.TrimSpace(strings.ReplaceAll(name, "_", " ")))
	var out strings.Builder
	for i, letter := range letters {
		switch {
		case i == 0:
			letter = unicode.ToUpper(letter)
		case unicode.IsUpper(letter) && unicode.IsLower(letters[i-1]):
			out.WriteByte(' ')
			if i+1 < len(letters) && unicode.IsLower(letters[i+1]) {
				letter = unicode.ToLower(letter)
			}
		}
		out.WriteRune(letter)
	}
	return out.String()
}

// period says a retention in the largest unit that is exact.
func period(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d%day == 0:
		return view.Count(int(d/day), "day")
	case d%time.Hour == 0:
		return view.Count(int(d/time.Hour), "hour")
	}
	return d.String()
}
