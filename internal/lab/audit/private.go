package audit

import (
	"bytes"
	"encoding/binary"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// shortestSecret is the length below which a text turns up by chance.
const shortestSecret = 8

// A SecretScanner finds private texts in what is written to it, in one pass however many there are.
type SecretScanner struct {
	byStart map[uint64][]secret
	// hint is a Bloom filter of the secrets' first bytes, so that most positions need no map look-up.
	hint    []uint64
	longest int
	window  []byte
	found   string
}

type secret struct {
	text []byte
	what string
}

const hintBits = 24

func hintOf(start uint64) uint64 { return start * 0x9e3779b97f4a7c15 >> (64 - hintBits) }

// Add makes the scanner look for text: as it is, and escaped once or twice, as
// JSON in a logged body is. what says what it is, without giving it away.
func (s *SecretScanner) Add(text, what string) {
	if len(text) < shortestSecret {
		return
	}
	if s.byStart == nil {
		s.byStart, s.hint = map[uint64][]secret{}, make([]uint64, 1<<hintBits/64)
	}
	for range 3 {
		start := binary.LittleEndian.Uint64([]byte(text))
		s.byStart[start] = append(s.byStart[start], secret{[]byte(text), what})
		s.hint[hintOf(start)/64] |= 1 << (hintOf(start) % 64)
		s.longest = max(s.longest, len(text))
		quoted := encode(text)
		if len(quoted) <= len(text)+2 {
			return
		}
		text = quoted[1 : len(quoted)-1]
	}
}

func (s *SecretScanner) Write(more []byte) (int, error) {
	if s.byStart == nil || s.found != "" {
		return len(more), nil
	}
	s.window = append(s.window, more...)
	for at := 0; at+shortestSecret <= len(s.window); at++ {
		start := binary.LittleEndian.Uint64(s.window[at:])
		if s.hint[hintOf(start)/64]&(1<<(hintOf(start)%64)) == 0 {
			continue
		}
		for _, candidate := range s.byStart[start] {
			if bytes.HasPrefix(s.window[at:], candidate.text) {
				s.found = candidate.what
				return len(more), nil
			}
		}
	}
	s.window = append(s.window[:0], s.window[max(0, len(s.window)-s.longest):]...)
	return len(more), nil
}

// Found says what was among the bytes written since it was last called, or "".
func (s *SecretScanner) Found() string {
	found := s.found
	s.found, s.window = "", s.window[:0]
	return found
}

// distinctive tells an id that could only have come from its provider from one like "chatcmpl-1".
func distinctive(id string) bool { return len(id) >= 16 }

// likeARole matches an agent's address that gives nothing away, and that a role's
// own may begin with: one at port 4000 is no leak in a role's at port 40001.
var likeARole = regexp.MustCompile(`^(a2a:)?http://127\.0\.0\.1(:\d+)?(/|/a2a|/\.well-known/agent-card\.json)?$`)

func (a *auditor) checkPrivateValues() error {
	if a.private == nil {
		a.skip("it needs private/, which says what to look for", "publication.no-private-values")
		return nil
	}
	var scanner SecretScanner
	scanner.Add(a.private.Salt, "the salt of the fingerprints")
	for _, fingerprint := range slices.Sorted(maps.Keys(a.private.Agents)) {
		spec := a.private.Agents[fingerprint]
		if likeARole.MatchString(spec) {
			continue
		}
		// A model's name is public, and so is a bare word.
		switch kind, target, _ := strings.Cut(spec, ":"); strings.ToLower(kind) {
		case "http", "https":
			scanner.Add(spec, "an agent's address")
		case "exec", "a2a":
			if strings.ContainsAny(target, `/\ `) {
				scanner.Add(target, "an agent's address or command")
			}
		}
	}
	slices.Sort(a.private.nativeIDs)
	for _, id := range slices.Compact(a.private.nativeIDs) {
		if distinctive(id) {
			scanner.Add(id, "a provider's native id")
		}
	}
	for _, name := range a.Files {
		// The experimenter wrote the preregistration for publication, and may name an agent in it.
		if name == a.Manifest.Preregistration {
			continue
		}
		if err := a.folder.Copy(&scanner, name); err != nil {
			return err
		}
		found := scanner.Found()
		a.in(name).expect("publication.no-private-values", found == "", "it holds %s", found)
	}
	return nil
}
