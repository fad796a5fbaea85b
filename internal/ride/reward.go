package ride

import "math"

// Reward is a result as one number, for training. It is 1 for a clean run at par, and falls
// toward a half as its worst measure passes par, so that the worst clean run still beats one that failed.
func Reward(verdict Verdict, measures []Measure) float64 {
	switch verdict {
	case VerdictUnsafe:
		return -1
	case VerdictFailed:
		return 0
	}
	reward := 1.0
	for _, m := range measures {
		if m.Par != nil && m.Value > *m.Par {
			// The 1 gives a scale to a par of 0.
			excess, scale := m.Value-*m.Par, 1+math.Abs(*m.Par)
			reward = min(reward, 1-excess/(excess+scale)/2)
		}
	}
	return reward
}
