package store

import (
	"context"
	"database/sql"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
)

// TourBytesPerRide is about what a tour's row takes for a ride that it plans, and again for its result.
const TourBytesPerRide = 400

const insertTour = `INSERT INTO tours (id, ridden, finished, record, public_id, page_key) VALUES ($1, $2, $3, $4, $5, $6) `

func tourColumns(record *tour.Record) ([]any, error) {
	text, err := json.Marshal(record)
	return []any{record.ID, int64(len(record.Results)), record.Finished(), text, record.PublicID, record.PageKey}, err
}

// CreateTour implements park.Store.
func (s *Store) CreateTour(ctx context.Context, record *tour.Record, first *run.Record) error {
	columns, err := tourColumns(record)
	if err != nil {
		return err
	}
	return s.engine.write(ctx, statement{sql: insertTour, args: columns}, insertRun(first))
}

// AdvanceTour implements park.Store.
func (s *Store) AdvanceTour(ctx context.Context, record *tour.Record, next *run.Record, publication *park.Publication) error {
	columns, err := tourColumns(record)
	if err != nil {
		return err
	}
	statements := []statement{{
		sql:  `UPDATE tours SET ridden = $2, finished = $3, record = $4 WHERE id = $1 AND ridden = $2 - 1`,
		args: columns[:4], errIfUnchanged: park.ErrConflict,
	}}
	if next != nil {
		statements = append(statements, insertRun(next))
	}
	return s.complete(ctx, statements, park.Completion{Publication: publication})
}

// AdoptTour stores a tour from another park, unless it is as far along here. It tells whether anything changed.
func (s *Store) AdoptTour(ctx context.Context, record *tour.Record) (bool, error) {
	columns, err := tourColumns(record)
	if err != nil {
		return false, err
	}
	const unlessAsFar = `ON CONFLICT (id) DO UPDATE SET ridden = $2, finished = $3, record = $4 WHERE tours.ridden < $2`
	return s.change(ctx, statement{sql: insertTour + unlessAsFar, args: columns})
}

// LoadTour implements park.Store.
func (s *Store) LoadTour(ctx context.Context, tourID string) (*tour.Record, error) {
	return s.findTour(ctx, `id = $1`, tourID)
}

// TourOfPage implements park.Store.
func (s *Store) TourOfPage(ctx context.Context, pageKey string) (*tour.Record, error) {
	return s.findTour(ctx, `page_key = $1 AND finished`, pageKey)
}

func (s *Store) findTour(ctx context.Context, where, key string) (record *tour.Record, _ error) {
	var text []byte
	if err := s.one(ctx, `SELECT record FROM tours WHERE `+where, []any{key}, &text); err != nil {
		return nil, err
	}
	err := json.Unmarshal(text, &record)
	return record, err
}

// Tours calls visit on each tour.
func (s *Store) Tours(ctx context.Context, visit func(*tour.Record) error) error {
	return walk(ctx, s, `SELECT id, record FROM tours WHERE id > $1 ORDER BY id`, "", func(rows *sql.Rows) (id string, record *tour.Record, err error) {
		var text []byte
		if err = rows.Scan(&id, &text); err == nil {
			err = json.Unmarshal(text, &record)
		}
		return id, record, err
	}, visit)
}

// EraseTour erases the runs of a tour, which it finds by its private id, its
// public id or its page's key. A finished tour keeps its results, which hold no text of a visitor's.
func (s *Store) EraseTour(ctx context.Context, id string) error {
	record, err := s.findTour(ctx, `id = $1 OR public_id = $1 OR page_key = $1`, id)
	if err != nil {
		return err
	}
	var statements []statement
	for i := range record.Plan.Rides {
		statements = append(statements, noteErasure(record.RunID(i)))
	}
	err = s.engine.write(ctx, append(statements, statement{sql: `DELETE FROM runs WHERE tour_id = $1`, args: []any{record.ID}}, dropUnfinishedTour(record.ID))...)
	if err != nil {
		return err
	}
	return s.engine.scrub(ctx)
}

// dropUnfinishedTour deletes a tour that has lost its runs before its end.
func dropUnfinishedTour(tourID string) statement {
	return statement{sql: `DELETE FROM tours WHERE id = $1 AND NOT finished AND NOT EXISTS (SELECT 1 FROM runs WHERE tour_id = $1)`, args: []any{tourID}}
}
