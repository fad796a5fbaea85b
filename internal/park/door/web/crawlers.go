package web

import (
	"fmt"
	"html"
	"net/http"

	"github.com/a2apark/a2apark/internal/park/door"
)

func robots(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	// The participant page says noindex instead, since a browser agent may obey this file.
	fmt.Fprintf(w, "User-agent: *\nDisallow: /mcp/bench\n\nSitemap: %s/sitemap.xml\n", door.Origin(r.Context()))
	return nil
}

func sitemap(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "application/xml; charset=utf-8")
	fmt.Fprint(w, `<?xml version="1.0" encoding="UTF-8"?>`+"\n"+`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`+"\n")
	for _, path := range []string{"/", "/mcp-access.html", "/results.html", "/teams.html", "/legal.html"} {
		fmt.Fprintf(w, "  <url><loc>%s</loc></url>\n", html.EscapeString(door.Origin(r.Context())+path))
	}
	fmt.Fprint(w, "</urlset>\n")
	return nil
}
