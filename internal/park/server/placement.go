package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/setting"
	"github.com/a2apark/a2apark/internal/sign"
)

// SQLitePath is where the database is, unless it is PostgreSQL.
func (s Settings) SQLitePath() string { return filepath.Join(s.DataDir, store.SQLiteFile) }

// Storage says where the data is, in words that hold no password.
func (s Settings) Storage() string {
	if s.Database != "" {
		return "PostgreSQL"
	}
	return s.SQLitePath()
}

// checkMount keeps production's data off whatever lies under a missing disk.
func (s Settings) checkMount() error {
	if s.Environment != production || s.Database != "" {
		return nil
	}
	return files.Mounted(productionVolume)
}

// CheckStorage refuses to put data where it would be lost, or mixed with production's.
func (s Settings) CheckStorage() error {
	onVolume := func(path string) bool { return path != "" && files.Within(path, productionVolume) }
	switch {
	case s.Database != "" && s.LedgerPath != "":
		return errors.New("with PostgreSQL the table is the ledger, since replicas share no file: unset COMPLETION_LEDGER_PATH; 'a2apark admin export' writes the ledger as a file")
	case s.Database != "":
	case s.Environment != production && (onVolume(s.LedgerPath) || onVolume(s.DataDir)):
		return fmt.Errorf("%s is for production's data, and this is %s: keep the data elsewhere, or set COMPLETION_ENVIRONMENT=production", productionVolume, s.Environment)
	case s.Environment == production && !onVolume(s.LedgerPath):
		return fmt.Errorf("production needs storage that lasts: set DATABASE_URL, or COMPLETION_LEDGER_PATH to a file on a disk mounted at %s", productionVolume)
	case s.Environment == production && !onVolume(s.DataDir):
		return setting.Errorf("in production the database lies under %s too: leave out %s", productionVolume, setting.Name("data"))
	}
	return nil
}

// checkSecret refuses to make up a secret where it could not be the same everywhere, for good.
func (s Settings) checkSecret() error {
	const remedy = "; make one with 'openssl rand -hex 32', and keep it"
	switch {
	case strings.TrimSpace(s.Secret) != "":
	case s.Database != "":
		return errors.New("PostgreSQL (--database or DATABASE_URL) needs " + sign.SecretVariable + ", since replicas must sign alike" + remedy)
	case s.Environment == production:
		return errors.New("production needs " + sign.SecretVariable + ", so that scorecards and links stay valid" + remedy)
	}
	return nil
}

// CheckExists keeps a mistyped --data from being taken for an empty park.
func (s Settings) CheckExists() error {
	if s.Database != "" {
		return nil
	}
	_, err := os.Stat(s.SQLitePath())
	if errors.Is(err, fs.ErrNotExist) {
		return setting.Errorf("there is no park in %s; name its folder with %s, or its PostgreSQL with %s", s.DataDir, setting.Name("data"), setting.Name("database"))
	}
	return err
}

// OpenStore opens the database, and creates it if need be, without a park around it.
func (s Settings) OpenStore(ctx context.Context) (*store.Store, error) {
	if s.Database != "" {
		return store.OpenPostgres(ctx, s.Database)
	}
	if err := s.checkMount(); err != nil {
		return nil, err
	}
	return store.OpenSQLite(ctx, s.SQLitePath(), store.Synced)
}

// KnownSecret returns the secret that the park signs with, or "" if it is neither
// set nor kept. It makes none up.
func (s Settings) KnownSecret() (string, error) {
	if s.Secret != "" || s.Database != "" {
		return s.Secret, nil
	}
	if _, err := os.Stat(sign.SecretPath(s.DataDir)); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return sign.KeptSecret(s.DataDir)
}
