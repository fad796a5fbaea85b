package setting

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestEverySettingIsSpelledAndNoOtherText(t *testing.T) {
	inner := Errorf("%w; use %s", fs.ErrExist, Name("out"))
	err := errors.Join(fmt.Errorf(`setting "quoted": %w`, Errorf("%s: %w", Name("set"), inner)), Errorf("%s is %d", Name("seed"), 7))
	got := Spell(err, func(name Name) string { return "--" + string(name) })
	if want := "setting \"quoted\": --set: file already exists; use --out\n--seed is 7"; got != want || !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %q", got)
	}
	if got := inner.Error(); got != `file already exists; use setting "out"` {
		t.Errorf("unspelled, it reads %q", got)
	}
}
