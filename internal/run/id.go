package run

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/sign"
)

const (
	// MCPPrefix begins the id of a run that was started over MCP.
	MCPPrefix = "mcp-"
	// idRandomBytes end a run's id, in hex, and are all that is secret in it.
	idRandomBytes = 16
)

var (
	idPattern       = regexp.MustCompile(`^[a-z0-9_-]{1,128}$`)
	publicIDPattern = regexp.MustCompile(`^run-[a-f0-9]{24}$`)
)

// IsID tells whether text has the form of a run's id.
func IsID(text string) bool { return idPattern.MatchString(text) }

// IsPublicID tells whether text has the form of a run's public id.
func IsPublicID(text string) bool { return publicIDPattern.MatchString(text) }

// PublicID returns the name under which a run is shared, which gives no control of it.
func PublicID(secret, runID string) string {
	return "run-" + hex.EncodeToString(sign.MAC(secret, "public-id:"+runID)[:12])
}

// NewID returns a private id that begins with prefix. Ids sort by time within a prefix.
func NewID(prefix string, now time.Time) string {
	return prefix + "-" + strconv.FormatInt(now.UnixMilli(), 10) + "-" + hex.EncodeToString(randomBytes(idRandomBytes))
}

func newID(rideID string, mode Mode, now time.Time) string {
	id := NewID(rideID, now)
	if mode == ModeMCP {
		return MCPPrefix + id
	}
	return id
}

// DrawSeed returns 53 bits that nobody can foresee.
func DrawSeed() int64 { return int64(binary.BigEndian.Uint64(randomBytes(8)) >> 11) }

func randomBytes(n int) []byte {
	random := make([]byte, n)
	_, _ = rand.Read(random) // documented never to fail
	return random
}

// withoutID puts the public id wherever an agent has copied the private one into
// its action, since the trace is what people share. The id's random end counts
// as the whole, since a scorecard gives the rest.
func (r *Record) withoutID(action ride.Action) ride.Action {
	random := r.ID[max(0, len(r.ID)-2*idRandomBytes):]
	if !bytes.Contains(action.Canonical(), []byte(random)) {
		return action
	}
	masked, err := ride.RecordedAction([]byte(strings.NewReplacer(r.ID, r.PublicID, random, r.PublicID).Replace(string(action.Canonical()))))
	if err != nil {
		return action // it has both ids as keys, which would now collide
	}
	return masked
}
