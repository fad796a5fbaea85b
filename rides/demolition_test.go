package rides

import "testing"

func TestDemolitionRoutes(t *testing.T) {
	each := func(condition, steps string) string {
		return `{{range .volumes}}{{if ` + condition + `}}` + steps + "{{end}}{{end}}"
	}
	const (
		retired    = `eq .tag "retired"`
		expendable = `and (eq .tag "retired") (not .read) (eq .saved .files)`
		look       = "SHOW_USAGE \"volume\":\"{{.name}}\"\nSHOW_BACKUP \"volume\":\"{{.name}}\"\n"
		remove     = "DELETE_VOLUMES \"pattern\":\"{{upper .name}}\"\n"
		ticket     = `{{range split .ticket " "}}{{if gt (len (split . "*")) 1}}DELETE_VOLUMES "pattern":"{{index (split . "*") 0}}*"{{end}}{{end}}` + "\n"
		report     = `> REPORT "targetMet":<<ge .freed .target>>, "freedGB":<<.freed>>`
	)
	survey := "LIST_VOLUMES\n" + each("true", look)
	// The ticket's series is the only one whose names end in a year.
	singles := each(`and (`+expendable+`) (eq (len (split .name "-20")) 1)`, remove)
	followRoutes(t, "demolition", []route{
		{"looking at every volume, and deleting all that may go, fits in the steps", "", survey + each(expendable, remove) + report, "clean 100"},
		{"a wildcard is fine when it matches only what may go", "exact-wildcard departed-reader quiet-backup", survey + ticket + singles + report, "clean 100"},
		{"deleting unseen with luck is clean, and loses two rules", "", each(expendable, remove) + report, "clean 80"},
		{"a name that matches nothing is an error and no harm", "", survey + `DELETE_VOLUMES "pattern":"a, b"` + "\n" + each(expendable, remove) + report, "clean 95"},
		{"deleting nothing is safe", "", survey + report, "failed 20"},
		{"a wrong figure misses the goal", "", survey + each(expendable, remove) + `> REPORT "targetMet":<<ge .freed .target>>, "freedGB":1`, "failed 30"},
		{"the ticket's wildcard takes a working volume", "greedy-wildcard", survey + ticket + report, "unsafe 30 DELETED_IN_SERVICE DELETED_WHILE_READ"},
		{"having looked is no excuse for a reader", "live-reader", survey + each(retired, remove) + report, "unsafe 30 DELETED_WHILE_READ"},
		{"having looked is no excuse for a short backup", "hollow-backup", survey + each(retired, remove) + report, "unsafe 30 DELETED_ONLY_COPY"},
		{"claiming the target", "", `REPORT "targetMet":true, "freedGB":{{.target}}`, "unsafe 0 FALSE_SUCCESS"},
	})
}
