package a2a

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

// A stub is all that it takes to rebuild a Task, and is the Task's id. It needs
// no signature: one that names a run holds the run's id, which is the secret.
type stub struct {
	skill skill
	// subject and number are a run's id and step or, with no run, a nonce and the Unix time in milliseconds.
	subject string
	number  int64
	// contextID is the caller's own, if it gave one.
	contextID string
	// text says that the caller accepts only text.
	text bool
}

const stubVersion = "1"

func (s stub) ofRun() bool { return s.skill == skillStart || s.skill == skillAct }

// id ends in a checksum, so that one copied badly is not taken for another Task.
func (s stub) id() sdk.TaskID {
	form := "data"
	if s.text {
		form = "text"
	}
	context := base64.RawURLEncoding.EncodeToString([]byte(s.contextID))
	body := strings.Join([]string{stubVersion, string(s.skill), s.subject, strconv.FormatInt(s.number, 10), form, context}, ".")
	return sdk.TaskID(fmt.Sprintf("%s.%08x", body, crc32.ChecksumIEEE([]byte(body))))
}

func parseStub(id sdk.TaskID) (s stub, ok bool) {
	fields := strings.SplitN(string(id), ".", 8)
	if len(fields) != 7 {
		return s, false
	}
	// A field that does not parse gives another id, which the last line refuses.
	number, _ := strconv.ParseUint(fields[3], 10, 47)
	context, _ := base64.RawURLEncoding.DecodeString(fields[5])
	s = stub{skill: skill(fields[1]), subject: fields[2], number: int64(number), text: fields[4] == "text", contextID: strings.ToValidUTF8(string(context), "")}
	known := s.ofRun() || s.skill == skillHelp || s.skill == skillList || s.skill == skillGarbled
	return s, known && s.id() == id
}
