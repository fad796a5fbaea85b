package main

import (
	"syscall"
	"testing"
)

func BenchmarkBenchMemory(b *testing.B) {
	for b.Loop() {
		out := b.TempDir()
		command := benchProcess("bench", "--agent", "demo:goal-only", "--seeds", "834", "--min-clean", "0", "--parallel", "64", "--out", out)
		b.ReportMetric(float64(len(finishBench(b, command, out).Episodes)), "episodes")
		b.ReportMetric(float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "peak-MB")
	}
}
