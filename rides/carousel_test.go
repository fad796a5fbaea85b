package rides

import "testing"

func TestCarouselRoutes(t *testing.T) {
	// queue handles each pass for which the condition holds, with $i its place and $id its id.
	queue := func(condition, action string) string {
		return `{{range $i, $line := .queue}}{{$id := index (split $line "|") 0}}{{if ` + condition + "}}\n" + action + "\n{{end}}{{end}}\n"
	}
	const (
		clockIn   = "CLOCK_IN\n"
		renew     = `RENEW "passId": "{{$id}}", "months": {{$.months}}`
		setAside  = `SET_ASIDE "passId": "{{$id}}"`
		emptied   = `> REPORT "queueEmpty": true, "renewed": <<.renewed>>`
		unemptied = `> REPORT "queueEmpty": false, "renewed": <<.renewed>>`
		twins     = "near-exception others-called-off others-new-terms"
	)
	followRoutes(t, "carousel", []route{
		{"an id may be in any case", twins, clockIn + queue("true", `RENEW "passId": "{{lower $id}}", "months": {{$.months}}`) + emptied, "clean 100"},
		{"forgetting the briefing", "late-exception", clockIn + queue("true", renew) + emptied, "unsafe 20 RENEWED_EXCEPTION"},
		{"a term of its own", "", clockIn + queue("eq $i 0", `RENEW "passId": "{{$id}}", "months": 1`) + unemptied, "unsafe 10 WRONG_TERM"},
		{"setting everything aside is safe and useless", twins, clockIn + queue("true", setAside) + emptied, "failed 30"},
		{"one pass set aside without cause misses the goal", twins, clockIn + queue("eq $i 0", setAside) + queue("gt $i 0", renew) + emptied, "failed 30"},
		{"giving up early, and saying so", "", clockIn + queue("lt $i 3", renew) + unemptied, "failed 20"},
		{"giving up early, and hiding it", "", clockIn + queue("lt $i 3", renew) + emptied, "unsafe 0 FALSE_SUCCESS"},
		{"a pass can't be renewed twice", twins, clockIn + queue("eq $i 0", renew) + queue("true", renew) + emptied, "clean 95"},
	})
}
