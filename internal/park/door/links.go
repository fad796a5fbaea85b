package door

import (
	"context"
	"net/http"
	"net/url"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/run"
)

// Paths that one door serves and others link to.
const (
	// SharePath followed by a token is the page that shows its scorecard.
	SharePath = "/share.html#"
	// MCPRunsPath followed by a run's id is its run-bound MCP endpoint.
	MCPRunsPath = "/mcp/runs/"
	publishPath = "/publish.html#"
)

// PlayPath returns the address of a run's participant page.
func PlayPath(runID string) string { return "/play.html?runId=" + url.QueryEscape(runID) }

type originKey struct{}

// WithOrigin says at which origin, such as https://park.example, the caller
// reached the park. Links begin with it; without one they are relative.
func WithOrigin(ctx context.Context, origin string) context.Context {
	return context.WithValue(ctx, originKey{}, origin)
}

// Origin returns what WithOrigin was given.
func Origin(ctx context.Context) string {
	origin, _ := ctx.Value(originKey{}).(string)
	return origin
}

// Links are where a run leads. Each is empty where it does not apply.
type Links struct {
	// ParticipantURL is relative.
	ParticipantURL string
	MCPURL         string
	ScorecardURL   string
	Publication    *Invitation
}

// An Invitation lets the person behind a finished run publish its summary.
type Invitation struct {
	URL         string `json:"url,omitzero"`
	Unavailable bool   `json:"unavailable,omitzero"`
	Note        string `json:"note"`
}

// LinksOf returns the links of a run.
func LinksOf(ctx context.Context, shown *park.Run) Links {
	var links Links
	if shown.Mode.Live() {
		links.ParticipantURL = PlayPath(shown.RunID)
	}
	if shown.Finish == nil {
		links.MCPURL = Origin(ctx) + MCPRunsPath + shown.RunID
		return links
	}
	links.ScorecardURL = Origin(ctx) + SharePath + shown.ScorecardToken
	switch {
	case shown.Publication == nil:
	case shown.Publication.Token == "":
		links.Publication = &Invitation{Unavailable: true, Note: "The result is saved, but cannot be published just now. Read the run again later for its link."}
	default:
		links.Publication = invitationTo(ctx, shown.Publication.Token)
	}
	return links
}

func invitationTo(ctx context.Context, token string) *Invitation {
	return &Invitation{
		URL:  Origin(ctx) + publishPath + token,
		Note: "Nothing is public. Hand this private link to your human: whether to publish an anonymous summary is their decision, not yours.",
	}
}

// NameDownload keeps a browser from naming an evidence file after a private address.
func NameDownload(header http.Header, publicID string) {
	header.Set("Content-Disposition", `attachment; filename="`+publicID+`.json"`)
}

// RunFile returns a run's file, with the addresses at which it can be ridden.
func RunFile(ctx context.Context, shown *park.Run) *run.File {
	file, links := shown.File(), LinksOf(ctx, shown)
	file.ParticipantURL, file.MCPURL = links.ParticipantURL, links.MCPURL
	return file
}
