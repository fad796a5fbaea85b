package ride

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/a2apark/a2apark/internal/script"
)

// MaxCarriedBytes bounds what Ride.Carried returns, as a JSON string.
const MaxCarriedBytes = script.MaxPackedBytes

// Load runs the declarations of a ride that needs no folder: one file, or the
// Source or Carried form of any ride. Any error is a *script.Fault.
func Load(file string, source []byte) (*Ride, error) { return Link(file, source, nil) }

// Link is Load for a file that may read others from its folder. The folder must
// refuse a link that leads out of it, as the FS of an os.Root does.
func Link(file string, source []byte, folder fs.FS) (*Ride, error) {
	opened, err := script.Open(file, source)
	if err != nil {
		return nil, err
	}
	engine, err := script.EngineOf(file, opened.Main(), "ride", NewestEngine)
	if err != nil {
		return nil, err
	}
	if engine == 2 {
		return linkV2(file, opened, folder)
	}
	loaded, err := loadV1(file, source)
	if fault, ok := errors.AsType[*script.Fault](err); ok && needsEngine2(fault.Message) {
		fault.Message += "; that is engine 2's, and needs ride(engine = 2, ...)"
	}
	return loaded, err
}

// linkV2 runs a large ride a second time, from its linked text. Its tables then
// lie within that text, and are held in memory once and not twice.
func linkV2(file string, source *script.Source, folder fs.FS) (*Ride, error) {
	const large = 4 << 20
	loaded, err := loadV2(file, source, folder)
	if err != nil || folder == nil || len(loaded.Source) < large {
		return loaded, err
	}
	if source, err = script.OpenText(file, loaded.Source); err != nil {
		return nil, err
	}
	return loadV2(file, source, nil)
}

func needsEngine2(complaint string) bool {
	rest, undefined := strings.CutPrefix(complaint, "undefined: ")
	word, _, _ := strings.Cut(rest, " ")
	return undefined && vocabularyV2().Has(word) || strings.HasPrefix(complaint, "load not implemented")
}

// Digest returns the Digest that a ride loaded from source would have, without
// running it. The source is a ride's Source or its Carried form.
func Digest(source []byte) string { return script.LinkedDigest(source) }

// Carried returns the source as evidence carries it: packed, if it is large.
func (r *Ride) Carried() string {
	if r.carried == nil {
		return r.Source
	}
	return r.carried()
}
