package report

import (
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/view"
)

var (
	//go:embed templates/*.html
	templateFiles embed.FS
	//go:embed page.css
	pageCSS string
)

var templates = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{
		"events": view.Events, "grouped": grouped, "cell": cell,
		"at": func(percent float64) string { return fmt.Sprintf("%.1f%%", percent) },
	}
	return template.Must(template.New("").Funcs(view.Funcs()).Funcs(funcs).ParseFS(templateFiles, "templates/*.html"))
})

func render(name string, data any) (template.HTML, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

const (
	// pageBytes is how full a page gets. A browser opens that much at once, and the
	// report of a standard bench is still one file that can be passed around.
	pageBytes = 4 << 20
	// headingBytes is allowed for what a panel has around its picture.
	headingBytes = 4 << 10
)

// A site is a report's pages. The first has the overview, and as many panels
// as fit beside it; the other panels follow in numbered pages.
type site struct {
	title    string
	overview func(place) (template.HTML, error)
	// panels are in the order in which they get a place on the first page.
	panels []panel
	// pageOf has the number of each panel's page, by its id. The first page is 0.
	pageOf map[string]int
	// targets has, for a bench, the id to which a link to each episode leads.
	targets map[result.Slot]string
}

// A panel is one screen of a report: a heading, which may link to other panels,
// over a picture, which was drawn before any page was laid out.
type panel struct {
	id      string
	heading func(place) (template.HTML, error)
	// bytes is what a heading needs beyond headingBytes.
	bytes   int64
	picture *io.SectionReader // or nil
}

func (p panel) size() int64 {
	if p.picture == nil {
		return headingBytes + p.bytes
	}
	return headingBytes + p.bytes + p.picture.Size()
}

// A place is one page of a site, as the start of links.
type place struct {
	site *site
	page int
}

func pageName(page int) string {
	if page == 0 {
		return PageFile
	}
	return fmt.Sprintf("%s/%d.html", pagesFolder, page)
}

// file returns the address of a file in the report's folder.
func (p place) file(name string) string {
	if p.page == 0 || name == "" {
		return name
	}
	return "../" + name
}

// link returns the address of an element of a panel, or of the overview if panel is "".
func (p place) link(panel, element string) string {
	if page := p.site.pageOf[panel]; page != p.page {
		return p.file(pageName(page)) + "#" + element
	}
	return "#" + element
}

// address returns the way to an element of a panel from the site's folder.
func (s *site) address(panel, element string) string {
	return pageName(s.pageOf[panel]) + "#" + element
}

// paginate gives each panel its page, and returns the panels of each page.
func (s *site) paginate() ([][]panel, error) {
	// The overview is measured with its links as long as they can get.
	s.pageOf = make(map[string]int, len(s.panels))
	for _, p := range s.panels {
		s.pageOf[p.id] = len(s.panels)
	}
	overview, err := s.overview(place{s, 0})
	if err != nil {
		return nil, err
	}
	pages, used := [][]panel{nil}, int64(len(overview))
	for _, p := range s.panels {
		if used+p.size() > pageBytes {
			pages, used = append(pages, nil), 0
		}
		last := len(pages) - 1
		pages[last], s.pageOf[p.id], used = append(pages[last], p), last, used+p.size()
	}
	return pages, nil
}

// save writes the first page after the others, so that it never links to one that is not there.
func (s *site) save(folder string) error {
	pages, err := s.paginate()
	if err != nil {
		return err
	}
	if len(pages) > 1 {
		if err := os.MkdirAll(filepath.Join(folder, pagesFolder), 0o777); err != nil {
			return err
		}
	}
	for page := len(pages) - 1; page >= 0; page-- {
		fill := func(w io.Writer) error { return place{s, page}.write(w, pages[page]) }
		if err := save(folder, pageName(page), fill); err != nil {
			return err
		}
	}
	return removePages(folder, len(pages))
}

// removePages removes the numbered pages from the given one on.
func removePages(folder string, from int) error {
	for page := from; ; page++ {
		err := os.Remove(filepath.Join(folder, pageName(page)))
		if errors.Is(err, fs.ErrNotExist) {
			// This fails, as it should, while the folder holds anything.
			_ = os.Remove(filepath.Join(folder, pagesFolder))
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (p place) write(w io.Writer, panels []panel) error {
	const slot = "<!--body-->"
	var frame strings.Builder
	if err := (view.Report{Title: p.site.title + " · A2APark bench", Section: "Bench", CSS: template.CSS(pageCSS), Body: slot}).Write(&frame); err != nil {
		return err
	}
	head, foot, _ := strings.Cut(frame.String(), slot)
	front, err := p.front()
	if err != nil {
		return err
	}
	parts := []io.Reader{strings.NewReader(head + `<div class="overview">` + string(front) + "</div>\n")}
	for _, each := range panels {
		heading, err := each.heading(p)
		if err != nil {
			return err
		}
		parts = append(parts, strings.NewReader(`<section class="panel" id="`+template.HTMLEscapeString(each.id)+`">`+string(heading)))
		if each.picture != nil {
			parts = append(parts, io.NewSectionReader(each.picture, 0, each.picture.Size()))
		}
		parts = append(parts, strings.NewReader("</section>\n"))
	}
	_, err = io.Copy(w, io.MultiReader(append(parts, strings.NewReader(foot))...))
	return err
}

// front is what a page shows while no panel is asked for.
func (p place) front() (template.HTML, error) {
	if p.page == 0 {
		return p.site.overview(p)
	}
	return render("signpost", link{Text: p.site.title, Href: p.file(PageFile)})
}

// A link is text that leads somewhere, or plain text if Href is "".
type link struct {
	Text, Href, Class string
}

// cellsPerSheet is how many marks or cells a grid shows at once. One that has more goes on in panels.
const cellsPerSheet = 12_000

// A sheets is a long grid in parts, of which the first is in the overview.
type sheets struct {
	name  string
	count int
}

// panel returns the id of the panel that holds a part.
func (s sheets) panel(sheet int) string {
	if sheet == 0 {
		return ""
	}
	return fmt.Sprintf("%s.%d", s.name, sheet+1)
}

// pager links to every part but the present one. It is empty if there is only one.
func (s sheets) pager(at place, present int) (links []link) {
	if s.count < 2 {
		return nil
	}
	for sheet := range s.count {
		next := link{Text: fmt.Sprint(sheet + 1), Href: at.link(s.panel(sheet), s.panel(sheet))}
		if sheet == 0 {
			next.Href = at.link("", s.name)
		}
		if sheet == present {
			next.Href = ""
		}
		links = append(links, next)
	}
	return links
}

// panels returns the parts after the first, each of which fills a page.
func (s sheets) panels(title string, draw func(at place, sheet int) (template.HTML, error)) (panels []panel) {
	for sheet := 1; sheet < s.count; sheet++ {
		panels = append(panels, panel{id: s.panel(sheet), bytes: pageBytes, heading: func(at place) (template.HTML, error) {
			body, err := draw(at, sheet)
			if err != nil {
				return "", err
			}
			return render("sheet", struct {
				Title, Back string
				Body        template.HTML
			}{fmt.Sprintf("%s, part %d", title, sheet+1), at.link("", "top"), body})
		}})
	}
	return panels
}
