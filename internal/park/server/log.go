package server

import (
	"context"
	"io"
	"log"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Logger returns a logger that writes no run id or token, whatever it is handed,
// and that an outage cannot flood.
func (s Settings) Logger(out io.Writer) *slog.Logger {
	// A publication link begins with pub1_, or is a run id and a suffix; every scorecard begins with the base64 of `{"`.
	private := regexp.MustCompile(`[\w-]+-\d{13}-[0-9a-f]{32}(\.[\w-]+)?|(eyJ|pub1_)[\w-]{16,}[\w.-]*`)
	options := &slog.HandlerOptions{Level: s.LogLevel, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			attr.Value = slog.StringValue(private.ReplaceAllLiteralString(attr.Value.String(), "[private]"))
		}
		return attr
	}}
	var handler slog.Handler = slog.NewTextHandler(out, options)
	if s.LogJSON {
		handler = slog.NewJSONHandler(out, options)
	}
	return slog.New(throttle{handler, &repeats{byMessage: map[string]*repeat{}}})
}

// A throttle passes a warning or an error five times, and then once in ten
// seconds, with the number that it left out.
type throttle struct {
	slog.Handler
	*repeats
}

type repeats struct {
	mutex     sync.Mutex
	byMessage map[string]*repeat // messages are constants, so there are few
}

type repeat struct {
	allowance *rate.Limiter
	leftOut   int
}

func (r *repeats) admit(record slog.Record) (leftOut int, admitted bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	seen := r.byMessage[record.Message]
	if seen == nil {
		seen = &repeat{allowance: rate.NewLimiter(rate.Every(10*time.Second), 5)}
		r.byMessage[record.Message] = seen
	}
	if !seen.allowance.AllowN(record.Time, 1) {
		seen.leftOut++
		return 0, false
	}
	leftOut, seen.leftOut = seen.leftOut, 0
	return leftOut, true
}

func (t throttle) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelWarn {
		leftOut, admitted := t.admit(record)
		if !admitted {
			return nil
		}
		if leftOut > 0 {
			record = record.Clone()
			record.Add("repeats_left_out", leftOut)
		}
	}
	return t.Handler.Handle(ctx, record)
}

func (t throttle) WithAttrs(attrs []slog.Attr) slog.Handler {
	return throttle{t.Handler.WithAttrs(attrs), t.repeats}
}

func (t throttle) WithGroup(name string) slog.Handler {
	return throttle{t.Handler.WithGroup(name), t.repeats}
}

// connectionLog takes the complaints of net/http, which name visitors' addresses.
type connectionLog struct {
	log     *slog.Logger
	address *regexp.Regexp
}

func newConnectionLog(to *slog.Logger) *log.Logger {
	return log.New(connectionLog{to, regexp.MustCompile(`(\d+\.\d+\.\d+\.\d+|\[[^\]\s]*:[^\]\s]*\])(:\d+)?`)}, "", 0)
}

func (c connectionLog) Write(text []byte) (int, error) {
	c.log.Warn("a connection failed", "cause", c.address.ReplaceAllLiteralString(strings.TrimSpace(string(text)), "[address]"))
	return len(text), nil
}
