package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestEnvScripts(t *testing.T) { runScripts(t, "env", testscript.Params{}) }
