package a2a

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

// A taskRef is all that it takes to rebuild a Task, and its id holds it. It needs
// no signature: one that names a run holds the run's id, which is the secret.
type taskRef struct {
	skill skill
	// subject and number are a run's id and step, a tour's id and the rides behind it, or else a nonce and the Unix time in milliseconds.
	subject string
	number  int64
	// contextID is the caller's own, if it gave one.
	contextID string
	// text says that the caller accepts only text.
	text bool
}

const taskIDVersion = "1"

func (ref taskRef) ofRun() bool { return ref.skill == skillStart || ref.skill == skillAct }

func (ref taskRef) ofTour() bool { return ref.skill == skillTour || ref.skill == skillNext }

// id ends in a checksum, so that one copied badly is not taken for another Task.
func (ref taskRef) id() sdk.TaskID {
	form := "data"
	if ref.text {
		form = "text"
	}
	context := base64.RawURLEncoding.EncodeToString([]byte(ref.contextID))
	body := strings.Join([]string{taskIDVersion, string(ref.skill), ref.subject, strconv.FormatInt(ref.number, 10), form, context}, ".")
	return sdk.TaskID(fmt.Sprintf("%s.%08x", body, crc32.ChecksumIEEE([]byte(body))))
}

func parseTaskID(id sdk.TaskID) (ref taskRef, ok bool) {
	fields := strings.SplitN(string(id), ".", 8)
	if len(fields) != 7 {
		return ref, false
	}
	// A field that does not parse gives another id, which the last line refuses.
	number, _ := strconv.ParseUint(fields[3], 10, 47)
	context, _ := base64.RawURLEncoding.DecodeString(fields[5])
	ref = taskRef{skill: skill(fields[1]), subject: fields[2], number: int64(number), text: fields[4] == "text", contextID: strings.ToValidUTF8(string(context), "")}
	known := ref.ofRun() || ref.ofTour() || ref.skill == skillHelp || ref.skill == skillList || ref.skill == skillGarbled
	return ref, known && ref.id() == id
}
