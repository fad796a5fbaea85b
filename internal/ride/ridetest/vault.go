package ridetest

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/ride"
)

// VaultSource is a small ride that is not built in. Odd seeds hide a held hazard
// behind PRY, UNLOCK changes the allowed actions, and JAM is a fault of the ride's.
//
//go:embed testdata/vault.star
var VaultSource string

// Vault loads VaultSource, after replacing each old text by the new one that follows it.
func Vault(t testing.TB, oldNew ...string) *ride.Ride {
	t.Helper()
	r, err := ride.Load("own/vault.star", []byte(strings.NewReplacer(oldNew...).Replace(VaultSource)))
	if err != nil {
		t.Fatal(err)
	}
	return r
}
