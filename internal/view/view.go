// Package view is the look of A2APark: the style sheet, the display font, the
// ticket, the track and the run viewer. The site and the offline reports both
// draw with it, so it knows nothing of HTTP, storage or where a run came from.
//
// Everything is drawn through html/template, with no script and no style
// attribute: an agent's text stays text, under the strictest content security policy.
package view

import (
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"
)

var (
	//go:embed templates/*.html
	templateFiles embed.FS
	//go:embed assets/base.css
	baseCSS string
	//go:embed assets/run.css
	runCSS string
	//go:embed assets/conversation.css
	conversationCSS string
	//go:embed assets/chakra-petch-600.woff2
	font string
	//go:embed assets/OFL.txt
	fontLicence string
	//go:embed assets/mark.svg
	mark string
)

var templates = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"count": Count, "seedSource": SeedSource}
	return template.Must(template.New("").Funcs(funcs).ParseFS(templateFiles, "templates/*.html"))
})

// Font returns the display font, a Latin subset of Chakra Petch 600, as WOFF2.
func Font() []byte { return []byte(font) }

// FontLicence returns the notice that must go wherever the font goes.
func FontLicence() string { return fontLicence }

// Mark returns the park's emblem as an SVG document.
func Mark() []byte { return []byte(mark) }

// CSS returns the style sheet, which loads the font from fontURL.
func CSS(fontURL string) string {
	const face = `@font-face{font-family:"Chakra Petch";font-weight:600;font-display:swap;src:url(%q) format("woff2")}` + "\n"
	return fmt.Sprintf(face, fontURL) + baseCSS + runCSS + conversationCSS
}

// Funcs returns what another package's templates need to draw in this look:
//
//	verdict V      the badge of "clean", "unsafe", "failed" or "error"
//	seedSource S   what a seed's source means for a score
//	count N NOUN   "1 step", "2 steps"
//	data JSON      any JSON value, laid out for reading
func Funcs() template.FuncMap {
	return template.FuncMap{
		"verdict":    func(verdict any) (template.HTML, error) { return render("verdict", fmt.Sprint(verdict)) },
		"seedSource": SeedSource,
		"count":      Count,
		"data":       Data,
	}
}

// Count puts a number before a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// SeedSource says what the source of a seed means for a score. Only a drawn
// seed cannot have been rehearsed, so this stands wherever a score does.
func SeedSource(source any) string {
	switch fmt.Sprint(source) {
	case "drawn":
		return "Drawn seed: could not be rehearsed"
	case "caller":
		return "Caller’s seed: could be rehearsed"
	default:
		return "Default seed: could be rehearsed"
	}
}

// A Report is a page that opens from disk: one file, with no script, which
// loads nothing.
type Report struct {
	Title string
	// Section stands beside the park's name at the top: "Bench" or "Lab".
	Section string
	// CSS follows the shared style sheet.
	CSS template.CSS
	// Body is the content of <main>, from its <h1> on.
	Body template.HTML
}

// Write writes the whole page.
func (r Report) Write(w io.Writer) error {
	encode := func(file string) string { return base64.StdEncoding.EncodeToString([]byte(file)) }
	return templates().ExecuteTemplate(w, "report", struct {
		Report
		Shared      template.CSS
		Mark        template.URL
		FontLicence string
	}{r, template.CSS(CSS("data:font/woff2;base64," + encode(font))), template.URL("data:image/svg+xml;base64," + encode(mark)), fontLicence})
}

func render(name string, data any) (template.HTML, error) {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		return "", fmt.Errorf("draw the %s: %w", name, err)
	}
	return template.HTML(out.String()), nil
}
