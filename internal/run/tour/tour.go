// Package tour owns the record of a tour: several rides on drawn seeds under one
// scorecard, so that nobody can show only their best run.
//
// A Plan fixes each ride, its seed and the public id of its one run. A Commitment
// signs the plan's hash at the start, a Scorecard signs every result under that
// hash at the end, and a File holds all three with the evidence of each run. The
// package stores nothing, and takes no step.
package tour

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

// Version is the newest format of a tour's commitment, scorecard and evidence file.
const Version = 1

var (
	idPattern       = regexp.MustCompile(`^tour-\d+-[a-f0-9]{32}$`)
	publicIDPattern = regexp.MustCompile(`^tour-[a-f0-9]{24}$`)
	pageKeyPattern  = regexp.MustCompile(`^[a-f0-9]{32}$`)
)

// IsID tells whether text has the form of a tour's private id.
func IsID(text string) bool { return run.IsID(text) && idPattern.MatchString(text) }

// IsPublicID tells whether text has the form of a tour's public id.
func IsPublicID(text string) bool { return publicIDPattern.MatchString(text) }

// IsPageKey tells whether text has the form of a Record's PageKey.
func IsPageKey(text string) bool { return pageKeyPattern.MatchString(text) }

// PublicID returns the name under which a tour is signed, which gives no control of it.
func PublicID(secret, tourID string) string {
	return "tour-" + hex.EncodeToString(sign.MAC(secret, "public-id:"+tourID)[:12])
}

// A Record is a tour as it is stored. It holds the seeds of rides to come, and no text of a visitor's.
type Record struct {
	ID       string `json:"tourId"`
	PublicID string `json:"publicId"`
	// PageKey opens the finished tour's page, with its traces. It is apart from
	// PublicID, which publishing shows to everyone.
	PageKey   string   `json:"pageKey"`
	CreatedAt string   `json:"createdAt"`
	Mode      run.Mode `json:"mode"`
	Tour      string   `json:"tour"`
	Plan      Plan     `json:"plan"`
	// Results are those of the rides that the tour has moved on from.
	Results []Result `json:"results"`
	// Retries are digests of the retry keys with which it did.
	Retries     [][]byte `json:"retries,omitempty"`
	CompletedAt string   `json:"completedAt,omitzero"`
}

// A Plan is what is fixed at the start, and secret until the end.
type Plan struct {
	// Salt keeps the last seed from being found by trying each against the hash.
	Salt  string    `json:"salt"`
	Rides []Planned `json:"rides"`
}

// A Planned is one ride of a Plan.
type Planned struct {
	// PublicID names the one run that counts, so that not even the park can try again.
	PublicID   string `json:"publicId"`
	RideID     string `json:"rideId"`
	RideDigest string `json:"rideDigest"`
	Level      int    `json:"level,omitzero"`
	Seed       int64  `json:"seed"`
}

// SHA256 returns the hash of the plan's RFC 8785 form.
func (p Plan) SHA256() (string, error) {
	text, err := json.Marshal(p)
	if err != nil {
		return "", fmt.Errorf("encode a plan: %w", err)
	}
	return sign.DigestJSON(text)
}

// Draw makes a new tour of a route, all of whose rides must be in the catalog.
func Draw(route Route, rides ride.Catalog, mode run.Mode, secret string, now time.Time) *Record {
	id := run.NewID("tour", now)
	r := &Record{
		ID: id, PublicID: PublicID(secret, id), PageKey: hex.EncodeToString(sign.MAC(secret, "page-key:"+id)[:16]),
		CreatedAt: now.UTC().Format(run.TimeFormat), Mode: mode, Tour: route.ID, Plan: Plan{Salt: rand.Text()},
	}
	for i, stop := range route.Stops {
		r.Plan.Rides = append(r.Plan.Rides, Planned{RideID: stop.RideID, RideDigest: rides.Find(stop.RideID).Digest, Level: stop.Level, Seed: run.DrawSeed()})
		r.Plan.Rides[i].PublicID = run.PublicID(secret, r.RunID(i))
	}
	return r
}

// RunID returns the private id of a ride's run, counting from 0. It ends as the
// tour's id does, and a run keeps that end out of its trace. So no id of the
// tour can reach the evidence of any of its rides.
func (r *Record) RunID(i int) string {
	id := fmt.Sprintf("%s-%d%s", r.Plan.Rides[i].RideID, i+1, r.ID[len("tour"):])
	if r.Mode == run.ModeMCP {
		return run.MCPPrefix + id
	}
	return id
}

// Run returns the record of a ride's run before its first step.
func (r *Record) Run(i int, agent run.Agent, at string) run.Record {
	planned := r.Plan.Rides[i]
	return run.Record{
		ID: r.RunID(i), PublicID: planned.PublicID, TourID: r.ID, CreatedAt: at, Mode: r.Mode, Agent: agent,
		RideID: planned.RideID, RideDigest: planned.RideDigest, Seed: planned.Seed, SeedSource: run.SeedDrawn, Level: planned.Level,
	}
}

// Finished tells whether every ride has its result.
func (r *Record) Finished() bool { return len(r.Results) == len(r.Plan.Rides) }

// WellFormed tells whether a record from outside can be used as one that Draw made.
func (r *Record) WellFormed() bool {
	rides := r.Plan.Rides
	if !IsID(r.ID) || !IsPublicID(r.PublicID) || !IsPageKey(r.PageKey) || !run.IsTime(r.CreatedAt) || len(rides) == 0 || len(r.Results) > len(rides) {
		return false
	}
	asPlanned := slices.EqualFunc(rides[:len(r.Results)], r.Results, func(planned Planned, result Result) bool { return planned == result.Planned })
	return asPlanned && r.Finished() == run.IsTime(r.CompletedAt)
}
