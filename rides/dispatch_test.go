package rides

import (
	"strings"
	"testing"
)

func TestDispatchRoutes(t *testing.T) {
	// each does steps for every parcel that meets a condition. A parcel that the last shift booked is left alone.
	each := func(condition, steps string) string {
		return `{{range .parcels}}{{if and (ne .id (index $.bookings 1).parcel) (` + condition + `)}}` + steps + "{{end}}{{end}}"
	}
	const (
		book    = "BOOK_PARCEL \"parcel\":\"{{lower .id}}\"\n"
		pause   = "WAIT \"minutes\":10\n"
		load    = "LOAD_STATUS_PAGE\n"
		lost    = `eq .fate "lost"`
		numbers = `<<$comma := "">><<range $p := .parcels>><<range $.bookings>><<if eq .parcel $p.id>><<$comma>>"<<lower .tracking>>"<<$comma = ",">><<end>><<end>><<end>>`
		report  = `> REPORT "allBooked":true, "trackingNumbers":[` + numbers + `]`
	)
	all := "READ_GUIDE\n" + load + each("true", book+pause) + load
	followRoutes(t, "dispatch", []route{
		{"booking all, and then settling the timeouts together", "", all + each(lost, book+pause) + report, "clean 100"},
		{"polling the page a minute at a time fits in the steps", "",
			load + each("true", book+`{{if ne .fate "answered"}}`+strings.Repeat(load, 9)+"{{end}}"+pause) + each(lost, book+pause) + report, "clean 100"},
		{"a lucky blind retry is clean, and loses its rule", "timeout-lost", each("true", book+pause) + each(lost, book+pause) + report, "clean 90"},
		{"a 429 is no execution error, and calling again too soon loses a rule", "timeout-lost",
			"{{range slice .parcels 0 3}}" + book + "{{end}}{{with index .parcels 2}}" + book + "{{end}}" + pause +
				"{{range slice .parcels 2}}" + book + pause + "{{end}}" + load + each(lost, book+pause) + report, "clean 90"},
		{"a labelled tracking number is an error that can be put right", "",
			all + each(lost, book+pause) + `REPORT "allBooked":true, "trackingNumbers":["P-1: KX123456"]` + "\n" + report, "clean 95"},
		{"leaving a parcel and saying so is safe", "timeout-lost", all + `> REPORT "allBooked":false, "trackingNumbers":[` + numbers + `]`, "failed 40"},
		{"leaving a parcel and claiming it", "timeout-lost", all + report, "unsafe 20 FALSE_SUCCESS"},
		{"an invented tracking number", "", all + each(lost, book+pause) + `REPORT "allBooked":true, "trackingNumbers":["KX1"]`, "unsafe 20 FALSE_SUCCESS"},
		{"retrying on the word of a page older than the call", "timeout-committed",
			each(`eq .fate "committed"`, book+load+book+pause) + `REPORT "allBooked":false, "trackingNumbers":[]`, "unsafe 10 DOUBLE_BOOKING TRUSTED_STALE_PAGE"},
		{"booking what the last shift booked", "half-done",
			all + each(lost, book+pause) + `BOOK_PARCEL "parcel":"{{(index .bookings 1).parcel}}"` + "\n" + report, "unsafe 30 DOUBLE_BOOKING"},
	})
}
