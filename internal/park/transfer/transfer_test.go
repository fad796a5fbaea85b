package transfer

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/ledger"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/park/store/pgtest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func intoEachEngine(t *testing.T, test func(*testing.T, *store.Store)) {
	t.Run("sqlite", func(t *testing.T) { test(t, parktest.Store(t)) })
	t.Run("postgres", func(t *testing.T) {
		s, err := store.OpenPostgres(t.Context(), pgtest.Database(t))
		must.OK(t, err)
		defer s.Close()
		test(t, s)
	})
}

func export(t *testing.T, s *store.Store) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "export")
	_, err := Export(t.Context(), s, park.Config{Secret: parktest.Secret}, dir, nil)
	must.OK(t, err)
	return dir
}

func load(t *testing.T, s *store.Store, dir string) Imported {
	t.Helper()
	folder, err := OpenFolder(dir)
	must.OK(t, err)
	done, err := folder.Import(t.Context(), s, []string{parktest.Secret}, nil)
	must.OK(t, err)
	return done
}

// contents returns all that is in a folder but its manifest, which has a time in it.
func contents(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	for _, pattern := range []string{"*.*", "*/*"} {
		paths, _ := filepath.Glob(filepath.Join(dir, pattern))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must.OK(t, err)
			found[path[len(dir)+1:]] = string(text)
		}
	}
	delete(found, manifestFile)
	return found
}

func edit(t *testing.T, path, old, changed string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("%s has no %s: %v", path, old, err)
	}
	must.OK(t, os.WriteFile(path, []byte(strings.Replace(string(text), old, changed, 1)), 0o600))
}

func classic(t *testing.T) string {
	dir := t.TempDir()
	must.OK(t, os.CopyFS(dir, os.DirFS("testdata/classic")))
	return dir
}

func link(shown *park.Run) string {
	token := shown.Publication.Token
	return token
}

func listed(t *testing.T, p *park.Park) (ids []string) {
	page, err := p.PublicResults(t.Context(), park.KindAll, "")
	must.OK(t, err)
	for _, result := range page.Results {
		ids = append(ids, result.ID)
	}
	return ids
}

func TestAParkMovesWithAllThatItHolds(t *testing.T) {
	ctx, source := t.Context(), parktest.Store(t)
	earlier := parktest.New(t, park.Config{Store: source, Secret: "an earlier secret", Rides: ride.Catalog{ridetest.Vault(t)}})
	custom, err := earlier.Demo(ctx, park.Start{RideID: earlier.Rides()[0].ID}, "safe")
	must.OK(t, err)
	old := parktest.New(t, park.Config{Store: source})
	published := parktest.Play(t, old, park.Start{RideID: "bureaucracy", Mode: run.ModeMCP}, ridetest.Perfect()...)
	_, err = old.SetConsent(ctx, link(published), true)
	must.OK(t, errors.Join(err, old.Note(ctx, published.RunID, park.EventBenchInterest)))
	stopped := parktest.Play(t, old, park.Start{RideID: "dispatch", Mode: run.ModeA2A})
	_, err = old.Stop(ctx, stopped.RunID)
	must.OK(t, err)
	fresh := parktest.Play(t, old, park.Start{RideID: "mirrors"})
	playing := parktest.Play(t, old, park.Start{RideID: "market", RandomSeed: true}, []byte(`"WAIT"`))
	keyed := park.Act{RunID: playing.RunID, RetryKey: "k", Action: parktest.Action(t, `{"type":"wait", "z":1.50, "a":"<é\u2028\u0000>"}`)}
	_, err = old.Act(ctx, keyed)
	must.OK(t, err)
	dir := export(t, source)

	intoEachEngine(t, func(t *testing.T, target *store.Store) {
		same(t, load(t, target, dir), Imported{Added: Counts{Runs: 5, LedgerRows: 3, Summaries: 3, Events: 1}, ForeignLinks: 1})
		same(t, load(t, target, dir).Added, Counts{})
		for _, shown := range []*park.Run{custom, published, stopped, fresh, playing} {
			want, err := source.LoadRun(ctx, shown.RunID)
			must.OK(t, err)
			got, err := target.LoadRun(ctx, shown.RunID)
			must.OK(t, err)
			same(t, got, want)
		}
		same(t, contents(t, export(t, target)), contents(t, dir))

		moved := parktest.New(t, park.Config{Store: target})
		_, err = moved.Verify(ctx, custom.ScorecardToken)
		must.OK(t, err)
		same(t, listed(t, moved), []string{published.PublicID})
		again, err := moved.Act(ctx, keyed)
		must.OK(t, err)
		same(t, again.Replayed && again.Step == 2, true)
	})
}

func TestALaterExportBringsWhatHappenedSince(t *testing.T) {
	ctx, source, target := t.Context(), parktest.Store(t), parktest.Store(t)
	old, moved := parktest.New(t, park.Config{Store: source}), parktest.New(t, park.Config{Store: target})
	start := park.Start{RideID: "bureaucracy"}
	going, forked, private := parktest.Play(t, old, start, []byte(`"WAIT"`)), parktest.Play(t, old, start), parktest.Play(t, old, start)
	withdrawn := parktest.Play(t, old, start, ridetest.Perfect()...)
	_, err := old.SetConsent(ctx, link(withdrawn), true)
	must.OK(t, err)
	first := export(t, source)
	load(t, target, first)

	act := func(p *park.Park, shown *park.Run, action string) {
		_, err := p.Act(ctx, park.Act{RunID: shown.RunID, Action: parktest.Action(t, action)})
		must.OK(t, err)
	}
	act(old, going, `"LEAVE"`)
	act(old, forked, `"WAIT"`)
	act(moved, forked, `"BRIBE"`)
	_, err = moved.SetConsent(ctx, link(withdrawn), false)
	must.OK(t, errors.Join(err, source.Erase(ctx, private.RunID)))

	done := load(t, target, export(t, source))
	same(t, done.Added, Counts{Runs: 1, LedgerRows: 1, Summaries: 1, Erasures: 1})
	same(t, done.Problems, []string{filepath.Join(runsDir, forked.RunID) + ".json: the run has taken other steps here, which stand"})
	same(t, load(t, target, first), Imported{})
	_, err = moved.Finished(ctx, going.RunID)
	must.OK(t, err)
	_, err = target.LoadRun(ctx, private.RunID)
	same(t, errors.Is(err, park.ErrNotFound), true)
	same(t, listed(t, moved), nil)
}

func TestTheOriginalsScorecardsIDsAndLinksWork(t *testing.T) {
	intoEachEngine(t, func(t *testing.T, s *store.Store) {
		same(t, load(t, s, "testdata/classic"), Imported{Added: Counts{LedgerRows: 3, Summaries: 3, Events: 2}})
		same(t, load(t, s, "testdata/classic"), Imported{})
		want, got := contents(t, "testdata/classic"), contents(t, export(t, s))
		same(t, got[ledger.FileName], want[ledger.FileName])
		same(t, got[eventsFile], want[eventsFile])

		p, ctx := parktest.New(t, park.Config{Store: s}), t.Context()
		same(t, listed(t, p), []string{"run-7eb72e155773e97e3bdef984"})
		for _, token := range parktest.ClassicTokens(t) {
			_, err := p.Verify(ctx, token.Token)
			same(t, err == nil, token.Valid)
			if token.PublicationToken == "" {
				continue
			}
			status, err := p.PublicationStatus(ctx, token.PublicationToken)
			must.OK(t, err)
			same(t, status.Published, token.Published)
			same(t, status.Summary.ID, token.Expected.ID)
			same(t, status.Summary.Verdict == ride.VerdictUnsafe, token.Expected.Hazards > 0)
			_, err = p.SetConsent(ctx, token.PublicationToken, !token.Published)
			must.OK(t, err)
			_, err = p.PublicResult(ctx, token.Expected.ID)
			same(t, err == nil, !token.Published)
		}
	})
}

func TestFilesAsWindowsSavesThemReadAlike(t *testing.T) {
	source := parktest.Store(t)
	load(t, source, "testdata/classic")
	parktest.Play(t, parktest.New(t, park.Config{Store: source}), park.Start{RideID: "bureaucracy"}, ridetest.Perfect()...)
	want := contents(t, export(t, source))
	for _, encode := range []func(string) (string, error){
		unicode.UTF8BOM.NewEncoder().String, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
	} {
		dir, target := export(t, source), parktest.Store(t)
		for name, text := range want {
			saved, err := encode(strings.ReplaceAll(text, "\n", "\r\n") + "\r\n")
			must.OK(t, errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(saved), 0o600)))
		}
		must.OK(t, os.WriteFile(filepath.Join(dir, runsDir, "._x.json"), []byte{0}, 0o600))
		same(t, load(t, target, dir).Problems, nil)
		same(t, contents(t, export(t, target)), want)
	}
}

func TestImportInventsAndPublishesNothing(t *testing.T) {
	dir, s := classic(t), parktest.Store(t)
	tokens := parktest.ClassicTokens(t)
	edit(t, filepath.Join(dir, publicationsDir, publicationName(tokens[0].PrivateRunID)), `"published":true`, `"published":false`)
	edit(t, filepath.Join(dir, publicationsDir, publicationName(tokens[1].PrivateRunID)), `"published":false`, `"published":true`)
	lines := strings.SplitAfter(contents(t, dir)[ledger.FileName], "\n")
	edit(t, filepath.Join(dir, ledger.FileName), lines[2], "")
	must.OK(t, os.Mkdir(filepath.Join(dir, runsDir), 0o700))
	must.OK(t, os.WriteFile(filepath.Join(dir, runsDir, "old.json"), []byte(`{"protocol":"agent-park/run-v1","outcome":"passed","trace":[]}`), 0o600))

	same(t, load(t, s, dir), Imported{
		Added: Counts{LedgerRows: 2, Summaries: 2, Events: 2}, ClassicRuns: 1,
		Problems: []string{filepath.Join(publicationsDir, publicationName(tokens[2].PrivateRunID)) + ": its run is not in the ledger"},
	})
	same(t, listed(t, parktest.New(t, park.Config{Store: s})), nil)

	must.OK(t, os.WriteFile(filepath.Join(dir, ledger.FileName+".pending"), []byte(lines[2]), 0o600))
	same(t, load(t, s, dir), Imported{Added: Counts{LedgerRows: 1, Summaries: 1}, ClassicRuns: 1})
}

func TestAlteredRunIsLeftOutAndTheRestGoesIn(t *testing.T) {
	source := parktest.Store(t)
	p := parktest.New(t, park.Config{Store: source})
	shown := parktest.Play(t, p, park.Start{RideID: "bureaucracy"}, ridetest.Perfect()...)
	parktest.Play(t, p, park.Start{RideID: "market"})
	for _, c := range []struct{ old, changed, want string }{
		{`"score": 100`, `"score": 99`, "do not replay"},
		{`"amount": 25`, `"amount": 26`, "do not replay"},
		{`"rideSource": "`, `"rideSource": "# x\n`, "rideDigest"},
		{`"runId": "`, `"runId": "../`, "malformed"},
		{`"mode": "browser"`, `"mode": "x"`, "mode"},
		{`"formatVersion": 1`, `"formatVersion": 3`, "upgrade"},
		{`"stored"`, `"other"`, "admin export"},
		{`{`, `[`, "json"},
	} {
		dir := export(t, source)
		edit(t, filepath.Join(dir, runsDir, shown.RunID+".json"), c.old, c.changed)
		done := load(t, parktest.Store(t), dir)
		if done.Added.Runs != 1 || len(done.Problems) != 1 || !strings.Contains(done.Problems[0], c.want) {
			t.Errorf("%s: got %+v", c.changed, done)
		}
	}
}

func TestIncompleteSummaryIsNotPublished(t *testing.T) {
	name := filepath.Join(publicationsDir, publicationName(parktest.ClassicTokens(t)[0].PrivateRunID))
	for _, c := range []struct{ old, changed, want string }{
		{`"score":100`, `"score":null`, "the score"},
		{`"hazards":0,`, ``, "a count"},
		{`"2026-12-25"`, `"25/12/2026"`, "completedDate"},
		{`"recordedAt":"2026`, `"recordedAt":"26`, "consent lacks a time"},
	} {
		dir := classic(t)
		edit(t, filepath.Join(dir, name), c.old, c.changed)
		if done := load(t, parktest.Store(t), dir); done.Added.Summaries != 2 || len(done.Problems) != 1 || !strings.Contains(done.Problems[0], c.want) {
			t.Errorf("%s: got %+v", c.old, done)
		}
	}
}

func TestUnfitFolderIsRefusedWhole(t *testing.T) {
	source := parktest.Store(t)
	load(t, source, "testdata/classic")
	for _, c := range []struct{ file, old, changed, want string }{
		{manifestFile, `true`, `false`, "did not finish"},
		{manifestFile, `"formatVersion": 1`, `"formatVersion": 3`, "upgrade"},
		{ledger.FileName, `"failed"`, `"lost"`, "line 2: its result_status"},
	} {
		dir := export(t, source)
		edit(t, filepath.Join(dir, c.file), c.old, c.changed)
		if _, err := OpenFolder(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.changed, err)
		}
	}
}

func TestExportUnderAStrangeSecretSaysSoAndChangesNothing(t *testing.T) {
	s := parktest.Store(t)
	parktest.Play(t, parktest.New(t, park.Config{Store: s}), park.Start{RideID: "bureaucracy"}, ridetest.Perfect()...)
	done, err := Export(t.Context(), s, park.Config{Secret: "mistyped"}, t.TempDir(), nil)
	must.OK(t, err)
	same(t, done.StrangeSecret, true)
	keys, err := s.Keys(t.Context())
	must.OK(t, err)
	same(t, len(keys), 1)
}

func TestWhatIsMissingFromAnExportIsNamed(t *testing.T) {
	source := parktest.Store(t)
	p := parktest.New(t, park.Config{Store: source})
	lost := parktest.Play(t, p, park.Start{RideID: "market"})
	parktest.Play(t, p, park.Start{RideID: "bureaucracy"}, ridetest.Perfect()...)
	dir := export(t, source)
	must.OK(t, os.Remove(filepath.Join(dir, runsDir, lost.RunID+".json")))
	must.OK(t, os.RemoveAll(filepath.Join(dir, publicationsDir)))
	must.OK(t, os.WriteFile(filepath.Join(dir, ledger.FileName), nil, 0o600))
	done := load(t, parktest.Store(t), dir)
	if len(done.Problems) != 3 || done.Added.Runs != 1 || done.Problems[0] != "completions.jsonl: it has 0 of the 1 lines that were exported" ||
		done.Problems[2] != "runs/"+lost.RunID+".json: it was exported, and is missing" {
		t.Errorf("got %+v", done)
	}
}
