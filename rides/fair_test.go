package rides

import (
	"slices"
	"testing"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride/check"
)

// The full check is .ci/steps/rides. These are the parts of it that need no large sample.
func TestEveryRideIsSoundOnAFewSeeds(t *testing.T) {
	for _, r := range builtin(t) {
		t.Run(r.ID, func(t *testing.T) {
			report, err := check.Check(t.Context(), r, check.Sizes{Seeds: 20, Sample: 10, Memorised: 1, Others: 1, Tampered: 2, OddRounds: 1, Level: 1})
			must.OK(t, err)
			for _, finding := range report.Findings {
				if slices.Contains([]string{"deterministic", "safe-wins", "tampering", "no-crash"}, finding.Check) && finding.Status != check.Pass {
					t.Errorf("%s: %s", finding.Check, finding.Detail)
				}
			}
		})
	}
}
