package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

// ErrNewer says that a database was made by a later release.
var ErrNewer = errors.New("the database is from a newer release")

// migrate brings a database up to this release, and leaves a newer one untouched.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, folder string) error {
	files, err := fs.Sub(migrations, "migrations/"+folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, target, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > target {
		return fmt.Errorf("%w: it is of format %d and this one reads up to %d, so upgrade a2apark", ErrNewer, current, target)
	}
	if current < target {
		_, err = provider.Up(ctx)
	}
	return err
}
