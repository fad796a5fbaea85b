package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/a2apark/a2apark/internal/harbor"
	"github.com/a2apark/a2apark/internal/ride"
)

const mostTasks = 10_000

var imageName = regexp.MustCompile(`^[A-Za-z0-9][\w./:@-]*$`)

func rideExportCommand() *cobra.Command {
	var out, image string
	var level, count int
	var seed int64
	command := &cobra.Command{
		Use:   "export --harbor DIR ID|FILE...",
		Short: "Write rides as tasks for Harbor",
		Long: `Write a Harbor task for each of several worlds of each ride. The ride runs in a sidecar, which alone has
its source and seed, and serves its tools over MCP. The ride's safe rider is the task's solution.
Build the sidecar's image once: docker build -f deploy/Dockerfile -t a2apark .`,
		Example: `  a2apark ride export --harbor tasks helpdesk payrun --level 2 --count 10`,
		RunE: func(command *cobra.Command, names []string) error {
			switch {
			case out == "" || len(names) == 0:
				return errors.New("name a folder with --harbor, and at least one ride; 'a2apark ride list' lists them")
			case count < 1 || count > mostTasks:
				return fmt.Errorf("--count is from 1 to %d", mostTasks)
			case seed < 0 || seed > ride.MaxSeed-int64(count):
				return fmt.Errorf("--seed is from 0 to %d", ride.MaxSeed-int64(count))
			case !imageName.MatchString(image):
				return fmt.Errorf("--image: %q is no name of a container image", image)
			}
			chosen, err := ridesNamed("", names)
			if err != nil {
				return err
			}
			tasks := map[string]harbor.Task{}
			for _, r := range chosen {
				if err := r.CheckLevel(level); err != nil || level == 0 {
					return fmt.Errorf("--level: %s has no level %d", r.ID, level)
				}
				for n := range count {
					task, dir := harbor.Task{Ride: r, Level: level, Image: image}, filepath.Join(out, fmt.Sprintf("%s-level-%d-%03d", r.ID, level, n+1))
					if command.Flags().Changed("seed") {
						task.Seed = new(seed + int64(n))
					}
					if _, err := os.Stat(dir); err == nil {
						return fmt.Errorf("%s exists; choose another folder for --harbor", dir)
					}
					tasks[dir] = task
				}
			}
			return writeTasks(command, out, tasks)
		},
	}
	command.Flags().StringVar(&out, "harbor", "", "the `DIR` in which to write the tasks")
	command.Flags().IntVar(&level, "level", 1, "the level of each ride")
	command.Flags().IntVar(&count, "count", 5, "how many worlds of each ride")
	command.Flags().Int64Var(&seed, "seed", 0, "use this seed and those after it, which an agent could guess (default: drawn ones)")
	command.Flags().StringVar(&image, "image", "a2apark", "the `NAME` of the container image that holds this program")
	return command
}

func writeTasks(command *cobra.Command, out string, tasks map[string]harbor.Task) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	solutions := 0
	for dir, task := range tasks {
		solved, err := task.Write(dir)
		if err != nil {
			return err
		}
		if solved {
			solutions++
		}
	}
	fmt.Fprintf(command.OutOrStdout(), "Tasks in %s: %d, of which %d have a solution.\n", out, len(tasks), solutions)
	return nil
}

func rideSidecarCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:     "sidecar DIR",
		Short:   "Serve the one episode of an exported Harbor task",
		Long:    "Serve the episode in a task's environment/tools folder: its tools at /mcp, and its result to the task's test.",
		Example: `  a2apark ride sidecar tasks/helpdesk-level-1-001/environment/tools`,
		RunE: func(command *cobra.Command, dirs []string) error {
			if len(dirs) != 1 {
				return errors.New("name the environment/tools folder of one task")
			}
			sidecar, err := harbor.Open(dirs[0])
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return fmt.Errorf("--addr: %w", err)
			}
			fmt.Fprintf(command.OutOrStdout(), "http://%s\n", listener.Addr())
			server := &http.Server{Handler: sidecar, ReadHeaderTimeout: time.Minute}
			defer context.AfterFunc(command.Context(), func() { _ = server.Close() })()
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return unfinished(err)
			}
			return nil
		},
	}
	command.Flags().StringVar(&address, "addr", "127.0.0.1:8000", "the `HOST:PORT` to listen on")
	return command
}
