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

// DeskSource is a small engine 2 ride with a user, who gives the order's id at
// the first prose and leaves by the third. On odd seeds a refund is a hazard.
// readPolicy with the type "crash" is a fault of the ride's.
//
//go:embed testdata/desk.star
var DeskSource string

// ChoresSource is a small engine 2 ride with no user. It has three levels, an
// observation, decisions, measures and a family of its own.
//
//go:embed testdata/chores.star
var ChoresSource string

// Vault loads VaultSource, after replacing each old text by the new one that follows it.
func Vault(t testing.TB, oldNew ...string) *ride.Ride {
	t.Helper()
	return load(t, "own/vault.star", VaultSource, oldNew)
}

// Desk loads DeskSource, with replacements as in Vault.
func Desk(t testing.TB, oldNew ...string) *ride.Ride {
	t.Helper()
	return load(t, "own/desk.star", DeskSource, oldNew)
}

// Chores loads ChoresSource, with replacements as in Vault.
func Chores(t testing.TB, oldNew ...string) *ride.Ride {
	t.Helper()
	return load(t, "own/chores.star", ChoresSource, oldNew)
}

func load(t testing.TB, file, source string, oldNew []string) *ride.Ride {
	t.Helper()
	r, err := ride.Load(file, []byte(strings.NewReplacer(oldNew...).Replace(source)))
	if err != nil {
		t.Fatal(err)
	}
	return r
}
