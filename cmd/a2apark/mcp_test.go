package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMCPScripts(t *testing.T) { runScripts(t, "mcp", testscript.Params{}) }
