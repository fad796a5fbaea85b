package rides

import (
	"os"
	"regexp"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/playthrough"
)

func TestTheDocsListEveryRideAndFamily(t *testing.T) {
	page, err := os.ReadFile("../docs/reference/rides.md")
	must.OK(t, err)
	var rows []string
	for _, r := range builtin(t) {
		rows = append(rows, "`"+r.ID+"` .*\\| "+playthrough.Families(r.Tests())+" \\|$")
	}
	for _, family := range ride.Families() {
		rows = append(rows, "`"+string(family)+"` ")
	}
	for _, row := range rows {
		if !regexp.MustCompile(`(?m)^\| ` + row).Match(page) {
			t.Errorf("docs/reference/rides.md has no row like %s", row)
		}
	}
}
