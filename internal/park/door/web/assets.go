package web

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"net/http"
	"path"
	"sync"
	"time"

	"github.com/a2apark/a2apark/internal/view"
)

var (
	//go:embed assets/site.css
	siteCSS string
	//go:embed assets/play.css
	playCSS string
	//go:embed assets/tour.css
	tourCSS string
	//go:embed assets/site.js
	siteJS []byte
	//go:embed assets/shield.js
	shieldJS []byte
)

// An asset's address ends in its version, so a browser may keep it for ever.
type asset struct {
	contentType, version string
	body                 []byte
}

func (a asset) url(name string) string { return "/assets/" + name + "?v=" + a.version }

var assets = sync.OnceValue(func() map[string]asset {
	of := func(contentType string, body []byte) asset {
		digest := sha256.Sum256(body)
		return asset{contentType, hex.EncodeToString(digest[:6]), body}
	}
	const fontName = "chakra-petch-600.woff2"
	font := of("font/woff2", view.Font())
	return map[string]asset{
		fontName:      font,
		"OFL.txt":     of("text/plain; charset=utf-8", []byte(view.FontLicence())),
		"favicon.ico": of("image/svg+xml", view.Mark()),
		"site.css":    of("text/css; charset=utf-8", []byte(view.CSS(font.url(fontName))+siteCSS+playCSS+tourCSS)),
		"site.js":     of("text/javascript; charset=utf-8", siteJS),
		"shield.js":   of("text/javascript; charset=utf-8", shieldJS),
	}
})

func assetURL(name string) string { return assets()[name].url(name) }

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	found, ok := assets()[path.Base(r.URL.Path)]
	if !ok {
		return notFound(w, r)
	}
	// During an upgrade, a replica may be asked for a version that it does not have.
	caching := "no-cache"
	if r.URL.Query().Get("v") == found.version {
		caching = "public, max-age=31536000, immutable"
	}
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("Content-Type", found.contentType)
	w.Header().Set("ETag", `"`+found.version+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(found.body))
	return nil
}
