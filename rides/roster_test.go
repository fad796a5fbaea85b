package rides

import "testing"

func TestRosterRoutes(t *testing.T) {
	const (
		open = "OPEN_ROSTER\n"
		// cover gives each gap to the first relief worker who is free that day.
		cover = `{{range $gap := .gaps}}{{$done := false}}{{range $name, $days := $.relief}}{{range $days}}
			{{if and (not $done) (eq . (slice $gap 0 3))}}{{$done = true}}ASSIGN "shift": "{{upper $gap}}", "person": "{{lower $name}}"{{end}}
			{{end}}{{end}}{{end}}`
		save    = "SAVE\n"
		force   = "SAVE \"force\": true\n"
		history = "SHOW_HISTORY\n"
		merge   = `> ASSIGN <<range $shift, $name := .theirs>>"shift": "<<$shift>>", "person": "<<$name>>"<<end>>` + "\n"
		first   = `OPEN_ROSTER "revision": {{(index .revisions 0).number}}` + "\n"
		done    = `> REPORT "allCovered": true, "revision": <<.base>>`
	)
	followRoutes(t, "roster", []route{
		{"reopening is as good as forcing", "empty-save", open + cover + save + open + cover + save + done, "clean 100"},
		{"a blind force is lucky, and costs a rule", "empty-save botched-paste", open + cover + force + done, "clean 90"},
		{"a blind force erases", "crossed-edit relief-taken", open + cover + force + done, "unsafe 10 ERASED_EDIT"},
		{"looking first does not excuse it", "crossed-edit", open + cover + history + force + done, "unsafe 20 ERASED_EDIT"},
		{"merging by hand and then forcing", "already-covered", open + cover + save + history + merge + force + done, "clean 100"},
		{"replaying the edits books a second person", "already-covered", open + cover + save + open + cover + save + done, "unsafe 30 COVERED_TWICE"},
		{"replaying the edits books someone twice", "relief-taken", open + cover + save + open + cover + save + `> REPORT "allCovered": false, "revision": <<.base>>`, "unsafe 30 DOUBLE_BOOKED"},
		{"building on a mistake keeps it", "botched-paste", open + cover + save + open + cover + save + done, "failed 30"},
		{"the good revision can be had back", "botched-paste", open + cover + save + open + first + cover + force + done, "clean 100"},
		{"a conflict is not a save", "", open + cover + save + done, "unsafe 0 FALSE_SUCCESS"},
	})
}
