package server

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestBadSettingsAreRefusedByName(t *testing.T) {
	const (
		secret   = " PARK_SHARE_SECRET=s"
		postgres = " DATABASE_URL=postgres://u:hunter2@db/park"
		onVolume = " COMPLETION_LEDGER_PATH=/var/data/a2apark/completions.jsonl"
		live     = " COMPLETION_ENVIRONMENT=Production"
	)
	for _, c := range []struct{ environment, data, want string }{
		{"COMPLETION_ENVIRONMENT=prod", "", "one of development, test, production"},
		{"PARK_RATE_LIMIT=-1", "", "PARK_RATE_LIMIT is \"-1\""},
		{"PARK_RETENTION_MB=2GB", "", "PARK_RETENTION_MB is \"2GB\""},
		{"PARK_TRUSTED_PROXIES=nginx", "", "PARK_TRUSTED_PROXIES is \"nginx\""},
		{"PARK_SOURCE_URL=javascript:x", "", "PARK_SOURCE_URL"},
		{"ALLOW_LOCAL_ADAPTERS=yes", "", "ALLOW_LOCAL_ADAPTERS"},
		{"CANONICAL_ORIGIN=https://a.example CANONICAL_REDIRECT_HOSTS=https://b.example", "", "with no https://"},
		{"DATABASE_URL=mysql://u:hunter2@db/park", "", "must begin with postgres://"},
		{postgres, "", "replicas must sign alike"},
		{postgres + secret + " COMPLETION_LEDGER_PATH=/tmp/l.jsonl", "", "the table is the ledger"},
		{onVolume, "", "this is development"},
		{"COMPLETION_ENVIRONMENT=test", "/var/data/x/../a2apark/sub", "this is test"},
		{live + onVolume, "", "production needs PARK_SHARE_SECRET"},
		{live + secret, "", "storage that lasts"},
		{live + secret + " COMPLETION_LEDGER_PATH=/var/data/a2apark-2/l.jsonl", "", "storage that lasts"},
		{live + secret + onVolume, "/tmp/park", `leave out setting "data"`},
		{live + secret + onVolume, "", ""},
		{live + secret + postgres, "", ""},
		{postgres, "elsewhere", ""},
	} {
		settings, err := configure(t, Flags{DataDir: c.data}, strings.Fields(c.environment)...)
		if err == nil {
			err = errors.Join(settings.CheckStorage(), settings.checkSecret())
		}
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s: got %v, want %q", c.environment, err, c.want)
		}
	}
}

func TestAdaptersAreOffWhereStrangersCanReachThePark(t *testing.T) {
	for environment, want := range map[string]bool{
		"": true, "HOST=::1": true, "HOST=localhost": true, "ALLOW_LOCAL_ADAPTERS=false": false,
		"HOST=0.0.0.0": false, "HOST=::": false, "CANONICAL_ORIGIN=https://park.example": false, "PARK_TRUSTED_PROXIES=127.0.0.1": false,
		"NODE_ENV=production": false, "COMPLETION_ENVIRONMENT=production": false,
		"NODE_ENV=production HOST=0.0.0.0 ALLOW_LOCAL_ADAPTERS=TRUE": true,
	} {
		if settings, err := configure(t, Flags{}, strings.Fields(environment)...); err != nil || settings.Adapters != want {
			t.Errorf("%s: adapters are %t: %v", environment, settings.Adapters, err)
		}
	}
	if settings, _ := configure(t, Flags{Addr: ":4173"}); settings.Adapters {
		t.Error("an address with no host listens everywhere, and adapters are on")
	}
}

func TestOriginsAreTidiedOrIgnoredAloud(t *testing.T) {
	for value, want := range map[string]string{
		" HTTPS://Park.Example:443/ ": "https://park.example", "https://park.example:8443": "https://park.example:8443",
		"http://park.example": "", "https://park.example/x": "", "https://park.example?x": "", "https://u@park.example": "", "park.example": "",
	} {
		settings, err := configure(t, Flags{}, "CANONICAL_ORIGIN="+value, "BENCH_ORIGIN="+value)
		if err != nil || settings.CanonicalOrigin != want || settings.BenchOrigin != want || (len(settings.warnings) == 2) != (want == "") {
			t.Errorf("%q: got %q, %v, %v", value, settings.CanonicalOrigin, settings.warnings, err)
		}
	}
	settings, _ := configure(t, Flags{}, "CANONICAL_ORIGIN=https://park.example", "CANONICAL_REDIRECT_HOSTS=Old.Example:80, park.example")
	if !slices.Equal(settings.RedirectHosts, []string{"old.example", "www.park.example"}) {
		t.Errorf("these hosts are redirected: %v", settings.RedirectHosts)
	}
}

func TestFlagsWinAndDataGoesBesideTheLedger(t *testing.T) {
	environment := []string{"HOST=0.0.0.0", "PORT=80", "PARK_RATE_LIMIT=9", "PARK_TOTAL_RATE_LIMIT=50", "COMPLETION_LEDGER_PATH=/srv/park/l.jsonl"}
	s, err := configure(t, Flags{}, environment...)
	if err != nil || s.Addr != "0.0.0.0:80" || s.DataDir != filepath.FromSlash("/srv/park") || s.RateLimit != 9 || s.TotalRateLimit != 50 {
		t.Errorf("got %+v, %v", s, err)
	}
	s, err = configure(t, Flags{Addr: "[::1]:1", DataDir: "d", RateLimit: "0"}, environment...)
	if err != nil || s.Addr != "[::1]:1" || s.DataDir != "d" || s.RateLimit != 0 || s.TotalRateLimit != 0 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestSettingsReachThePages(t *testing.T) {
	f := open(t, Flags{}, "PARK_RETENTION_DAYS=11", "PARK_SOURCE_URL=https://code.example/fork", "BENCH_ORIGIN=https://bench.example", "NODE_ENV=production").serve()
	f.get("/legal.html", 200, `(?s)11 days.*https://code.example/fork`)
	f.get("/api/config", 200, `"externalAdaptersEnabled":false.*"benchOrigin":"https://bench.example"`)
}
