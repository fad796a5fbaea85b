//go:build !race

package audit_test

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/sign"
)

const trialID = "01-all-r1"

// A forgery is a run of one trial in the hands of someone who has its key. seal
// recomputes every hash, chain and signature, so that only an edit's meaning shows.
type forgery struct {
	files map[string][]byte
	logs  [][]record
	// renamed maps each hash in the original to the one that it now has.
	renamed  map[string]string
	original map[string][]byte
}

// A record's field "=NAME" overrides what seal would give NAME.
type record map[string]any

func forge(dir string) *forgery {
	f := &forgery{files: filesIn(dir), renamed: map[string]string{}}
	f.original = maps.Clone(f.files)
	for attempt := 1; f.files[logFile(attempt)] != nil; attempt++ {
		var log []record
		for line := range bytes.Lines(f.files[logFile(attempt)]) {
			r := record{"was": audit.Hash(line[:len(line)-1])}
			must.Do(json.Unmarshal(line, &r))
			log = append(log, r)
		}
		f.logs = append(f.logs, log)
	}
	return f
}

func logFile(attempt int) string { return journal.LogFile(trialID, attempt) }

// rename brings the hashes in a JSON text up to date.
func (f *forgery) rename(text []byte) []byte {
	pieces := bytes.Split(text, []byte(`"`))
	for i, piece := range pieces {
		if now, ok := f.renamed[string(piece)]; ok {
			pieces[i] = []byte(now)
		}
	}
	return bytes.Join(pieces, []byte(`"`))
}

// settle gives a file its final content, and notes its new hash.
func (f *forgery) settle(name string, content []byte) {
	if _, there := f.files[name]; there {
		f.files[name], f.renamed[audit.Hash(f.original[name])] = content, audit.Hash(content)
	}
}

func (f *forgery) sealDocument(name string) { f.settle(name, f.rename(f.files[name])) }

func (f *forgery) sealCheckpoint(name string) {
	if f.files[name] == nil {
		return
	}
	c, _, err := journal.ParseCheckpoint(f.files[name])
	must.Do(err)
	must.Do(json.Unmarshal(f.rename(must.Get(json.Marshal(c))), c))
	end := func(attempt int) (int, string) {
		lines := bytes.Split(f.files[logFile(attempt)], []byte("\n"))
		return len(lines) - 1, audit.Hash(lines[len(lines)-2])
	}
	switch c.Kind {
	case journal.KindStart:
		first, _, _ := bytes.Cut(f.files[logFile(c.Attempt)], []byte("\n"))
		c.Head = audit.Hash(first)
	case journal.KindEnd:
		c.Seq, c.Head = end(c.Attempt)
	}
	c.Attempts = slices.DeleteFunc(c.Attempts, func(e journal.End) bool { return f.files[logFile(e.Attempt)] == nil })
	for i := range c.Attempts {
		c.Attempts[i].Seq, c.Attempts[i].Head = end(c.Attempts[i].Attempt)
	}
	f.settle(name, must.Get(c.Sign(key)))
}

func (f *forgery) sealLog(attempt int) {
	var log []byte
	prev := journal.Genesis
	for i, original := range f.logs[attempt-1] {
		r := maps.Clone(original)
		r["seq"], r["prev"] = i+1, prev
		delete(r, "was")
		for name, value := range original {
			if forced, ok := strings.CutPrefix(name, "="); ok {
				r[forced] = value
				delete(r, name)
			}
		}
		line := f.rename(must.Get(json.Marshal(r, json.Deterministic(true))))
		prev, log = audit.Hash(line), append(append(log, line...), '\n')
		f.renamed[original["was"].(string)] = prev
	}
	f.settle(logFile(attempt), log)
}

func (f *forgery) seal() {
	f.sealDocument(journal.ManifestFile)
	f.sealCheckpoint("manifest.jws")
	for attempt := 1; attempt <= len(f.logs); attempt++ {
		f.sealLog(attempt)
		f.sealCheckpoint(journal.AttemptDir(trialID, attempt) + "/start.jws")
		f.sealCheckpoint(journal.AttemptDir(trialID, attempt) + "/end.jws")
		f.sealCheckpoint(journal.ClosingFile(attempt))
		f.sealDocument(journal.AmendmentFile(attempt))
		f.sealCheckpoint(journal.CheckpointOf(journal.AmendmentFile(attempt)))
	}
	if f.files[audit.PublicationFile] == nil {
		return
	}
	f.sealDocument(audit.ResultFile)
	var p audit.Publication
	must.Do(json.Unmarshal(f.rename(f.files[audit.PublicationFile]), &p))
	for _, listed := range []map[string]string{p.Originals, p.Derived} {
		for name := range listed {
			if listed[name] = audit.Hash(f.files[name]); f.files[name] == nil {
				delete(listed, name)
			}
		}
	}
	f.files[audit.PublicationFile] = must.Get(json.Marshal(p, json.Deterministic(true)))
	seal := audit.Seal{Format: audit.PublicationFormat, Publication: audit.Hash(f.files[audit.PublicationFile])}
	f.files[audit.SignatureFile] = []byte(must.Get(key.Sign(audit.PublicationPurpose, must.Get(json.Marshal(seal)))))
}

// resign changes what a checkpoint says, or who says it.
func (f *forgery) resign(name string, signer *sign.Key, change func(*journal.Checkpoint)) {
	c, _, err := journal.ParseCheckpoint(f.files[name])
	must.Do(err)
	change(c)
	f.files[name] = must.Get(c.Sign(signer))
}

// swap replaces the first match of a pattern, which must be there.
func swap(text, pattern, with string) string {
	at := regexp.MustCompile(pattern).FindStringIndex(text)
	if at == nil {
		panic(fmt.Sprintf("no %s in %s", pattern, text))
	}
	return text[:at[0]] + with + text[at[1]:]
}

func (f *forgery) edit(name, pattern, with string) {
	f.files[name] = []byte(swap(string(f.files[name]), pattern, with))
}

// refreeze edits a frozen file, and lets the manifest and the logs follow.
func (f *forgery) refreeze(name, pattern, with string) {
	f.edit(name, pattern, with)
	f.settle(name, f.files[name])
}

func (f *forgery) remove(prefix string) {
	maps.DeleteFunc(f.files, func(name string, _ []byte) bool { return strings.HasPrefix(name, prefix) })
}

// list adds a file to a package, and to one of the lists in its manifest.
func (f *forgery) list(kind, name, content string) {
	f.files[name] = []byte(content)
	f.edit(audit.PublicationFile, `"`+kind+`": \{`, fmt.Sprintf(`%q: {%q: "",`, kind, name))
}

// in returns an attempt's first record of a type whose JSON, less its backslashes, holds every text.
func (f *forgery) in(attempt int, kind string, texts ...string) record {
	for _, r := range f.logs[attempt-1] {
		if r["type"] != kind {
			continue
		}
		line := strings.ReplaceAll(string(must.Get(json.Marshal(r, json.Deterministic(true)))), `\`, "")
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(line, text) }) {
			return r
		}
	}
	panic(fmt.Sprintf("attempt %d has no %s with %q", attempt, kind, texts))
}

// find is in, for the last attempt.
func (f *forgery) find(kind string, texts ...string) record { return f.in(len(f.logs), kind, texts...) }

func (f *forgery) responseTo(request record) record {
	return f.find("http_response", fmt.Sprintf(`"exchange":%v,`, request["exchange"]))
}

func (f *forgery) index(r record) int {
	return slices.IndexFunc(f.logs[len(f.logs)-1], func(other record) bool { return other["was"] == r["was"] })
}

func (f *forgery) drop(records ...record) {
	for _, r := range records {
		f.logs[len(f.logs)-1] = slices.Delete(f.logs[len(f.logs)-1], f.index(r), f.index(r)+1)
	}
}

func (f *forgery) insert(before record, records ...record) {
	f.logs[len(f.logs)-1] = slices.Insert(f.logs[len(f.logs)-1], f.index(before), records...)
}

func (f *forgery) move(before record, records ...record) {
	f.drop(records...)
	f.insert(before, records...)
}

// exchange returns all the records of a delivery, which nothing interleaves.
func (f *forgery) exchange(request record) []record {
	return slices.Clone(f.logs[len(f.logs)-1][f.index(request) : f.index(f.responseTo(request))+1])
}

// everywhere replaces a text in every record of the last attempt.
func (f *forgery) everywhere(old, now any) {
	for _, r := range f.logs[len(f.logs)-1] {
		must.Do(json.Unmarshal(bytes.ReplaceAll(must.Get(json.Marshal(r, json.Deterministic(true))), []byte(old.(string)), []byte(now.(string))), &r))
	}
}

// edit changes a field's text, or else its JSON, and the hash that stands beside it.
func (r record) edit(field, pattern, with string) {
	if text, ok := r[field].(string); !ok {
		r[field] = jsontext.Value(swap(string(must.Get(json.Marshal(r[field], json.Deterministic(true)))), pattern, with))
	} else if r[field] = swap(text, pattern, with); r[field+"Sha256"] != nil {
		r[field+"Sha256"] = audit.Hash(r[field].(string))
	}
}

// with returns a copy that has other values for some fields.
func (r record) with(changes record) record {
	twin := maps.Clone(r)
	maps.Copy(twin, changes)
	twin["was"] = fmt.Sprint("a copy of ", r["was"])
	return twin
}
