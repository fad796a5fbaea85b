// Package cast says who plays in a trial: which of a run's agents has a role,
// and which trials must not be pooled because an agent was changed on the way.
// The controller and the auditor share it. It knows no record and calls nobody.
package cast

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// Seat returns the key of a role's agent among a run's agents: the role's name,
// or CAST/ROLE in a run that has casts. No role's name holds a slash.
func Seat[A any](agents map[string]A, trial study.Trial, role string) string {
	name, _ := trial.Params[study.CastFactor].(string)
	if _, ok := agents[name+"/"+role]; ok {
		return name + "/" + role
	}
	return role
}

// RoleOf returns the role of a seat.
func RoleOf(seat string) string { return seat[strings.LastIndex(seat, "/")+1:] }

// A History follows which agent answered in each trial. Nothing shows whether a
// new address or command leads to the same agent, so each counts as another.
// It is safe for concurrent use.
type History struct {
	mu sync.Mutex
	// since holds the amendment that first named an agent, and 0 for a frozen one.
	since map[seated]int
	// periods[n] holds the since of each seat's agent under amendment n.
	periods  []map[string]int
	answered map[string]map[answerer]bool // by trial
	// earliest holds the since of each seat's first agent that gave any answer.
	earliest map[string]int
}

type seated struct{ seat, fingerprint string }

type answerer struct {
	seat  string
	since int
}

// NewHistory begins with the frozen fingerprints, by seat.
func NewHistory(frozen map[string]string) *History {
	h := &History{since: map[seated]int{}, periods: []map[string]int{{}}, answered: map[string]map[answerer]bool{}, earliest: map[string]int{}}
	for seat, fingerprint := range frozen {
		h.since[seated{seat, fingerprint}] = 0
	}
	return h
}

// Amend adds the next amendment, with its new fingerprints by seat.
func (h *History) Amend(moved map[string]string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	next := maps.Clone(h.periods[len(h.periods)-1])
	for seat, fingerprint := range moved {
		agent := seated{seat, fingerprint}
		if _, known := h.since[agent]; !known {
			h.since[agent] = len(h.periods)
		}
		next[seat] = h.since[agent]
	}
	h.periods = append(h.periods, next)
}

// Answered notes that a seat's agent gave an answer under an amendment, or under none with 0.
func (h *History) Answered(trial, seat string, amendment int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	since := h.periods[amendment][seat]
	if h.answered[trial] == nil {
		h.answered[trial] = map[answerer]bool{}
	}
	h.answered[trial][answerer{seat, since}] = true
	if earliest, ok := h.earliest[seat]; !ok || since < earliest {
		h.earliest[seat] = since
	}
}

// Apart says why a trial is not to be pooled with the rest, or "". An agent that
// took the place of one that never answered, as after a mistyped address, sets none apart.
func (h *History) Apart(trial string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	latest, midway, seen := 0, false, map[string]bool{}
	for agent := range h.answered[trial] {
		if agent.since != h.earliest[agent.seat] {
			latest = max(latest, agent.since)
		}
		midway = midway || seen[agent.seat]
		seen[agent.seat] = true
	}
	switch {
	case latest == 0:
		return ""
	case midway:
		return fmt.Sprintf("agent changed midway by amendment %d", latest)
	}
	return fmt.Sprintf("agent changed by amendment %d", latest)
}

// Group names the trials that may be pooled: those of one condition with the same agents.
func Group(condition, apart string) string {
	if apart == "" {
		return condition
	}
	return condition + " (" + apart + ")"
}
