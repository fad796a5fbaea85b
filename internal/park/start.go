package park

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/sign"
)

const (
	mcpPrefix = "mcp-"
	// runIDRandomBytes end a run's id, in hex, and are all that is secret in it.
	runIDRandomBytes = 16
)

// Start begins a live run.
func (p *Park) Start(ctx context.Context, start Start) (*Run, error) {
	s, err := p.begin(ctx, start)
	if err != nil {
		return nil, err
	}
	if err := p.store.CreateRun(ctx, &s.record, Completion{}); err != nil {
		return nil, p.unavailable(err)
	}
	run, err := p.showStart(ctx, s)
	if err != nil {
		return nil, err
	}
	slot := p.live.hold(s.record.ID)
	slot.session = s
	p.live.release(slot)
	return run, nil
}

// showStart makes the participant's link absolute, since it is to be handed on.
func (p *Park) showStart(ctx context.Context, s *session) (*Run, error) {
	run, err := p.show(ctx, s)
	if err == nil && run.ParticipantURL != "" {
		run.ParticipantURL = Origin(ctx) + run.ParticipantURL
	}
	return run, err
}

// begin makes a run that is not in the store yet.
func (p *Park) begin(ctx context.Context, start Start) (*session, error) {
	r, err := p.findRide(start.RideID)
	if err != nil {
		return nil, err
	}
	now := p.now().UTC()
	record := RunRecord{CreatedAt: now.Format(TimeFormat), Mode: cmp.Or(start.Mode, ModeBrowser), RideID: r.ID, RideDigest: r.Digest}
	if record.Seed, record.SeedSource, err = chooseSeed(start, r); err != nil {
		return nil, err
	}
	record.ID = r.ID + "-" + strconv.FormatInt(now.UnixMilli(), 10) + "-" + hex.EncodeToString(randomBytes(runIDRandomBytes))
	record.Agent = Agent{Type: AgentBrowser, ID: Anonymous}
	if record.Mode == ModeMCP {
		record.ID, record.Agent.Type = mcpPrefix+record.ID, AgentMCP
	}
	record.Agent = cmp.Or(start.Agent, record.Agent)
	record.PublicID = PublicID(p.secrets[0], record.ID)
	s, err := newSession(record, r)
	if err != nil {
		return nil, p.faulted(err)
	}
	return s, p.pin(ctx, r)
}

func (p *Park) findRide(id string) (*ride.Ride, error) {
	if r := p.rides.Find(id); r != nil {
		return r, nil
	}
	choices := strings.Join(p.rides.IDs(), ", ")
	if id == "" {
		return nil, Errorf(CodeBadRequest, `"rideId" is missing; choose one of %s`, choices)
	}
	return nil, Errorf(CodeUnknownRide, "there is no ride %.64q; choose one of %s", id, choices)
}

func chooseSeed(start Start, r *ride.Ride) (int64, SeedSource, error) {
	switch {
	case start.Seed == nil && (start.RandomSeed || r.DefaultSeed == nil):
		return DrawSeed(), SeedDrawn, nil
	case start.Seed == nil:
		return *r.DefaultSeed, SeedDefault, nil
	case start.RandomSeed:
		return 0, "", Errorf(CodeBadRequest, `give "seed" or "randomSeed", not both`)
	case *start.Seed < 0 || *start.Seed > ride.MaxSeed:
		return 0, "", Errorf(CodeBadRequest, `"seed" must be a whole number from 0 to %d`, int64(ride.MaxSeed))
	case start.SeedWasDrawn:
		return *start.Seed, SeedDrawn, nil
	}
	return *start.Seed, SeedCaller, nil
}

// DrawSeed returns 53 bits that nobody can foresee.
func DrawSeed() int64 { return int64(binary.BigEndian.Uint64(randomBytes(8)) >> 11) }

func randomBytes(n int) []byte {
	random := make([]byte, n)
	_, _ = rand.Read(random) // documented never to fail
	return random
}

// PublicID returns the name under which a run is shared, which gives no control of it.
func PublicID(secret, runID string) string {
	return "run-" + hex.EncodeToString(sign.MAC(secret, "public-id:"+runID)[:12])
}
