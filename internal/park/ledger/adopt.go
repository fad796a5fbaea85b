package ledger

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/store"
)

const adoptionBatch = 500

// An Adoption is what Adopt found.
type Adoption struct {
	End
	// New counts the rows that the store lacked.
	New int
}

// Adopt adds to the store, in order, the rows of a ledger's text that it lacks.
// It calls seen, unless nil, with the place in the store of each row of the text.
// A row that contradicts the store is a *LineError.
func Adopt(ctx context.Context, s *store.Store, text io.Reader, seen func(seq int64)) (found Adoption, err error) {
	var rows []park.LedgerRow
	var lines []int
	waiting := map[string]bool{}
	// look tells whether the store has the row.
	look := func(line int, row park.LedgerRow) (bool, error) {
		seq, stored, err := s.LedgerRow(ctx, row.RunID)
		switch {
		case errors.Is(err, park.ErrNotFound):
			return false, nil
		case err != nil:
			return false, err
		case stored != row:
			return false, &LineError{line, errors.New("the ledger already has a different row for the same run")}
		case seen != nil:
			seen(seq)
		}
		return true, nil
	}
	flush := func() error {
		err := s.AdoptLedgerRows(ctx, rows)
		for i := 0; err == nil && i < len(rows); i++ {
			_, err = look(lines[i], rows[i])
		}
		found.New += len(waiting)
		rows, lines = rows[:0], lines[:0]
		clear(waiting)
		return err
	}
	found.End, err = Scan(text, func(line int, row park.LedgerRow) error {
		if has, err := look(line, row); has || err != nil {
			return err
		}
		rows, lines, waiting[row.RunID] = append(rows, row), append(lines, line), true
		if len(rows) < adoptionBatch {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return found, err
}

// AdoptPending adds the row that the original A2APark was appending to the ledger
// at path when it stopped, if there is one. One that was not written whole was
// never acknowledged.
func AdoptPending(ctx context.Context, s *store.Store, path string) (added, pending bool, _ error) {
	file, err := os.Open(path + ".pending")
	if err != nil {
		return false, false, nil
	}
	defer file.Close()
	found, err := Adopt(ctx, s, file, nil)
	if _, defect := errors.AsType[*LineError](err); defect {
		return false, false, nil
	}
	return found.New > 0, found.Whole > 0, err
}
