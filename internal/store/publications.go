package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/park"
)

// SavePublication implements park.Store.
func (s *Store) SavePublication(ctx context.Context, publication *park.Publication) error {
	save, err := savePublication(publication)
	if err != nil {
		return err
	}
	return s.writer.write(ctx, save)
}

func savePublication(publication *park.Publication) (statement, error) {
	summary, err := json.Marshal(&publication.Summary)
	var version, granted, at, listedAt any
	if consent := publication.Consent; consent != nil {
		version, granted, at = consent.Version, consent.Granted, consent.RecordedAt
	}
	if publication.Listed() {
		listedAt = at
	}
	return statement{
		sql: `INSERT INTO publications (run_id, public_id, summary, consent_version, consent_granted, consent_at, listed_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (run_id) DO UPDATE SET consent_version = $4, consent_granted = $5, consent_at = $6, listed_at = $7`,
		args:   []any{publication.RunID, publication.Summary.ID, summary, version, granted, at, listedAt},
		failed: park.ErrPublication,
	}, err
}

// LoadPublication implements park.Store.
func (s *Store) LoadPublication(ctx context.Context, runID string) (*park.Publication, error) {
	var summary []byte
	var version, at sql.NullString
	var granted sql.NullBool
	err := s.reader.QueryRowContext(ctx, `SELECT summary, consent_version, consent_granted, consent_at FROM publications WHERE run_id = $1`, runID).
		Scan(&summary, &version, &granted, &at)
	if err != nil {
		return nil, found(err)
	}
	publication := &park.Publication{RunID: runID}
	if version.Valid {
		publication.Consent = &park.Consent{Version: version.String, Granted: granted.Bool, RecordedAt: at.String}
	}
	return publication, json.Unmarshal(summary, &publication.Summary)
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
func (s *Store) PublicResults(ctx context.Context, after string, limit int) ([]park.Summary, error) {
	listedAt := "9999" // later than any time
	err := s.reader.QueryRowContext(ctx, `SELECT listed_at FROM publications WHERE listed_at IS NOT NULL AND public_id = $1`, after).Scan(&listedAt)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	return s.summaries(ctx, `SELECT summary FROM publications WHERE listed_at IS NOT NULL AND (listed_at, public_id) < ($1, $2)
		ORDER BY listed_at DESC, public_id DESC LIMIT $3`, listedAt, after, limit)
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
