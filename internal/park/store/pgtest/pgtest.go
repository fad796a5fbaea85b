// Package pgtest gives tests a real PostgreSQL, or skips them. Only tests import it.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Variable holds the URL of a server where tests may create databases.
const Variable = "A2APARK_TEST_POSTGRES"

// Server returns that URL, or skips the test.
func Server(t testing.TB) string {
	t.Helper()
	server := os.Getenv(Variable)
	if server == "" {
		t.Skip("this test needs PostgreSQL: set " + Variable + " to the URL of a server where it may create databases")
	}
	return server
}

// Database returns the URL of an empty database that lasts as long as the test.
func Database(t testing.TB) string {
	t.Helper()
	server := Server(t)
	address, err := url.Parse(server)
	if err != nil {
		t.Fatalf("%s is no URL", Variable)
	}
	name := "a2apark_test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// Exec runs SQL in the database at a URL.
func Exec(t testing.TB, database, sql string) {
	t.Helper()
	ctx := context.Background() // the test's own has ended by its cleanup
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, sql); err != nil {
		t.Fatal(err)
	}
}
