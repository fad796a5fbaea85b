package check_test

import (
	"testing"

	"github.com/a2apark/a2apark/internal/ride/check"
	"github.com/a2apark/a2apark/rides"
)

func BenchmarkCheck(b *testing.B) {
	catalog, err := rides.Builtin()
	if err != nil {
		b.Fatal(err)
	}
	for _, r := range catalog {
		b.Run(r.ID, func(b *testing.B) {
			for b.Loop() {
				if report, err := check.Check(b.Context(), r, check.SizesFor(1000)); err != nil || !report.Passed {
					b.Fatal("the ride is not fair", err)
				}
			}
		})
	}
}
