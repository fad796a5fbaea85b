package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/run"
)

// SavePublication implements park.Store.
func (s *Store) SavePublication(ctx context.Context, publication *park.Publication) error {
	save, err := savePublication(publication)
	if err != nil {
		return err
	}
	return s.engine.write(ctx, save)
}

const upsertPublication = `INSERT INTO publications (run_id, public_id, summary, consent_version, consent_granted, consent_at, listed_at, placed_at, tour)
	VALUES ($1, $2, $3, $4, $5, $6, $7, $7, $8)
	ON CONFLICT (run_id) DO UPDATE SET consent_version = $4, consent_granted = $5, consent_at = $6, listed_at = $7,
		placed_at = coalesce($7, publications.placed_at)
	WHERE excluded.consent_at IS NOT NULL AND coalesce(publications.consent_version, '') <> '` + park.WithdrawnByOperator + `'`

func savePublication(publication *park.Publication) (statement, error) {
	summary, err := json.Marshal(&publication.Summary)
	var version, granted, at, listedAt any
	if consent := publication.Consent; consent != nil {
		version, granted, at = consent.Version, consent.Granted, consent.RecordedAt
	}
	if publication.Listed() {
		listedAt = at
	}
	route := ""
	if tour := publication.Summary.Tour; tour != nil {
		route = tour.ID
	}
	return statement{
		sql:         upsertPublication,
		args:        []any{publication.RunID, publication.Summary.ID, summary, version, granted, at, listedAt, route},
		errIfFailed: park.ErrPublication,
	}, err
}

// AdoptPublication stores a publication from another park, unless a decision
// that is no older stands here. It tells whether anything changed.
func (s *Store) AdoptPublication(ctx context.Context, publication *park.Publication) (bool, error) {
	adopt, err := savePublication(publication)
	if err != nil {
		return false, err
	}
	adopt.sql += ` AND excluded.consent_at > coalesce(publications.consent_at, '')`
	return s.change(ctx, adopt)
}

// Withdraw ends the listing of a summary for good, by its public id. One that has
// never been listed gives park.ErrNotFound.
func (s *Store) Withdraw(ctx context.Context, publicID string, now time.Time) error {
	return s.engine.write(ctx, statement{
		sql: `UPDATE publications SET consent_version = $2, consent_granted = $3, consent_at = $4, listed_at = NULL
			WHERE placed_at IS NOT NULL AND public_id = $1`,
		args: []any{publicID, park.WithdrawnByOperator, false, now.UTC().Format(run.TimeFormat)}, errIfUnchanged: park.ErrNotFound,
	})
}

const selectPublications = `SELECT run_id, summary, consent_version, consent_granted, consent_at FROM publications `

func scanPublication(rows *sql.Rows) (string, *park.Publication, error) {
	var summary sql.RawBytes
	var version, at sql.NullString
	var granted sql.NullBool
	publication := &park.Publication{}
	if err := rows.Scan(&publication.RunID, &summary, &version, &granted, &at); err != nil {
		return "", nil, err
	}
	if version.Valid {
		publication.Consent = &park.Consent{Version: version.String, Granted: granted.Bool, RecordedAt: at.String}
	}
	return publication.RunID, publication, json.Unmarshal(summary, &publication.Summary)
}

// LoadPublication implements park.Store.
func (s *Store) LoadPublication(ctx context.Context, runID string) (publication *park.Publication, err error) {
	err = s.each(ctx, selectPublications+`WHERE run_id = $1`, []any{runID}, func(rows *sql.Rows) (err error) {
		_, publication, err = scanPublication(rows)
		return err
	})
	if err == nil && publication == nil {
		err = park.ErrNotFound
	}
	return publication, err
}

// Publications calls visit on each publication, listed or not.
func (s *Store) Publications(ctx context.Context, visit func(*park.Publication) error) error {
	return walk(ctx, s, selectPublications+`WHERE run_id > $1 ORDER BY run_id`, "", scanPublication, visit)
}

// PublicResult implements park.Store.
func (s *Store) PublicResult(ctx context.Context, publicID string) (*park.Summary, error) {
	results, err := s.summaries(ctx, `SELECT summary FROM publications WHERE listed_at IS NOT NULL AND public_id = $1`, publicID)
	if err != nil {
		return nil, err
	}
	if len(results) == 0 {
		return nil, park.ErrNotFound
	}
	return &results[0], nil
}

// PublicResults implements park.Store.
func (s *Store) PublicResults(ctx context.Context, kind park.Kind, after string, limit int) ([]park.Summary, error) {
	listedAt := "9999" // later than any time
	err := s.one(ctx, `SELECT placed_at FROM publications WHERE placed_at IS NOT NULL AND public_id = $1`, []any{after}, &listedAt)
	if err != nil && !errors.Is(err, park.ErrNotFound) {
		return nil, err
	}
	return s.summaries(ctx, `SELECT summary FROM publications WHERE listed_at IS NOT NULL AND (listed_at, public_id) < ($1, $2)
		AND CASE CAST($4 AS TEXT) WHEN 'all' THEN TRUE WHEN 'runs' THEN tour = '' WHEN 'tours' THEN tour <> '' ELSE tour = $4 END
		ORDER BY listed_at DESC, public_id DESC LIMIT $3`, listedAt, after, limit, string(kind))
}

func (s *Store) summaries(ctx context.Context, query string, args ...any) ([]park.Summary, error) {
	results := []park.Summary{}
	err := s.each(ctx, query, args, func(rows *sql.Rows) error {
		var text sql.RawBytes
		if err := rows.Scan(&text); err != nil {
			return err
		}
		results = append(results, park.Summary{})
		return json.Unmarshal(text, &results[len(results)-1])
	})
	return results, err
}
