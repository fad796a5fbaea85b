package suite

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
)

// mostLevels is beyond any ride's, and bounds a range.
const mostLevels = 100

// ParseLevels reads a level, a range such as "2-5", or a list of these with commas.
func ParseLevels(text string) (levels []int, err error) {
	for part := range strings.SplitSeq(text, ",") {
		low, high, isRange := strings.Cut(part, "-")
		if !isRange {
			high = low
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(low))
		last, lastErr := strconv.Atoi(strings.TrimSpace(high))
		if firstErr != nil || lastErr != nil || first < 1 || first > last || last > mostLevels {
			return nil, fmt.Errorf("%.40q is not a level from 1, a range such as 2-5, or a list such as 1,3", text)
		}
		for level := first; level <= last; level++ {
			levels = append(levels, level)
		}
	}
	return levels, nil
}

// caseOf returns a ride's case at a level, of which 0 is the first.
func caseOf(r *ride.Ride, seed int64, level int) (Case, error) {
	if err := r.CheckLevel(level); err != nil {
		return Case{}, err
	}
	if r.Engine == 1 {
		return Case{Ride: r.ID, Seed: seed}, nil
	}
	return Case{Ride: r.ID, Seed: seed, Level: max(1, level)}, nil
}

// atLevels has each of the suite's seeds ridden at these levels, in place of its own.
func (s *Suite) atLevels(levels []int) error {
	if len(s.Cases)*len(levels) > MaxEpisodes {
		return fmt.Errorf("%d cases at %d levels are more than the %d that a bench holds", len(s.Cases), len(levels), MaxEpisodes)
	}
	var cases []Case
	seen := map[Case]bool{}
	for _, level := range levels {
		for _, old := range s.Cases {
			c, err := caseOf(s.Rides.Find(old.Ride), old.Seed, level)
			if err != nil {
				return err
			}
			if !seen[c] {
				seen[c], cases = true, append(cases, c)
			}
		}
	}
	s.Cases = cases
	return nil
}
