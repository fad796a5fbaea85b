package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A process is a server that perf has started on loopback.
type process struct {
	url string
	cmd *exec.Cmd
}

var address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// launch starts a server, and waits for the line in which it gives its address.
func launch(ctx context.Context, program string, arguments ...string) (*process, error) {
	return launchWith(ctx, nil, program, arguments...)
}

// launchWith is launch with settings in the environment.
func launchWith(ctx context.Context, settings []string, program string, arguments ...string) (*process, error) {
	cmd := exec.CommandContext(ctx, program, arguments...)
	// None of the caller's park settings may leak in.
	cmd.Env = append([]string{"PARK_SHARE_SECRET=" + strings.Repeat("perf", 12)}, settings...)
	for _, name := range []string{"GOGC", "GOMAXPROCS", "GOMEMLIMIT"} {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if url := address.FindString(lines.Text()); url != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return &process{url, cmd}, nil
		}
	}
	err = cmd.Wait()
	return nil, fmt.Errorf("%s did not start (%w): %s", program, err, complaints.String())
}

// park starts a park whose data is in the scratch folder under that name.
func (r *rig) park(ctx context.Context, name string) (*process, error) {
	storage := []string{"--data", filepath.Join(r.scratch, name)}
	if r.database != "" {
		storage = []string{"--database", r.database}
	}
	return launch(ctx, r.program, append([]string{"serve", "--addr", "127.0.0.1:0", "--rate-limit", "0"}, storage...)...)
}

func (p *process) stop() {
	client.CloseIdleConnections()
	_ = p.cmd.Process.Signal(os.Interrupt)
	_ = p.cmd.Wait()
}

// megabytes returns VmRSS, the resident memory now, or VmHWM, its peak.
func (p *process) megabytes(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024 / 1e6, err
}

// cpu returns the user and system time that the process has taken.
func (p *process) cpu() (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	// The program's name, in brackets, may hold spaces. The times are fields 14 and 15.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var total time.Duration
	for _, field := range fields[11:13] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total, nil
}

func folderSize(folder string) (size int64, err error) {
	err = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	return size, err
}
