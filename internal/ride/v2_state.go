package ride

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
	"github.com/a2apark/a2apark/internal/script/table"
)

// A stateHash is the SHA-256 of the state's JSON, in which each big dict and
// list stands as the hash of what has been written to it.
type stateHash struct {
	sum        [sha256.Size]byte
	plain, big int // bytes
}

func (h stateHash) String() string { return hex.EncodeToString(h.sum[:]) }

func (p *playV2) hashState() (stateHash, error) {
	var h stateHash
	encoder := stdlib.Encoder{Limit: mostStateBytes, Replace: func(value starlark.Value) (starlark.Value, error) {
		switch value := value.(type) {
		case interface{ written() *writeLog }:
			h.big += value.written().bytes
			return starlark.String(hex.EncodeToString(value.written().sum[:])), nil
		case *table.Table:
			return nil, errors.New("a table has no place; keep the keys of its rows, or list(...) of a few rows")
		}
		return value, nil
	}}
	text, err := encoder.Append(make([]byte, 0, p.hashed.plain+64), p.state)
	h.sum, h.plain = sha256.Sum256(text), len(text)
	return h, err
}

// hash records the state, which blamed was the last to change.
func (p *playV2) hash(blamed *starlark.Function) (err error) {
	switch p.hashed, err = p.hashState(); {
	case errors.Is(err, stdlib.ErrTooLarge):
		return script.Blame(blamed, "the state has grown past the limit of %d MB; keep what grows in big_dict() or big_list()", mostStateBytes>>20)
	case err != nil:
		return script.Blame(blamed, "in the state, %v", err)
	case p.hashed.big > mostBigBytes:
		return script.Blame(blamed, "more than the limit of %d MB has been written to big dicts and lists", mostBigBytes>>20)
	}
	p.runner.Charge(p.hashed.plain / stdlib.BytesPerStep)
	return nil
}

func (p *playV2) drifted() bool {
	now, err := p.hashState()
	return err != nil || now != p.hashed
}

// encodedState gives null for a state that a goal or a rule has since made unfit for JSON.
func (p *playV2) encodedState() jsontext.Value {
	text, err := stdlib.Encoder{Limit: math.MaxInt32}.Append(nil, p.state)
	if err != nil {
		return jsontext.Value("null")
	}
	return text
}

func (p *playV2) size() int {
	return 8*(p.hashed.plain+p.hashed.big) + 100*len(p.decisions) + 1024*len(p.turns)
}
