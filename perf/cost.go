package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"
)

// cost divides the rate of a bare JSON echo by the park's, for the same requests.
func (r *rig) cost(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	echo, err := launch(ctx, self, "echo")
	if err != nil {
		return err
	}
	defer echo.stop()
	rows := []string{"door\tcost\trides/s\techo/s\tCPU a ride\tpeak memory"}
	for _, d := range doors {
		row, err := r.costOf(ctx, d, echo)
		if err != nil {
			return fmt.Errorf("%s: %w", d.name, err)
		}
		rows = append(rows, row)
	}
	return printTable(rows)
}

func (r *rig) costOf(ctx context.Context, d door, echo *process) (string, error) {
	park, err := r.park(ctx, d.name)
	if err != nil {
		return "", err
	}
	defer park.stop()
	c, err := r.compare(ctx, riders(r.clients, rider{door: d, url: echo.url, echoed: true}), riders(r.clients, rider{door: d, url: park.url}))
	if err != nil {
		return "", err
	}
	cpu, err := park.cpu()
	if err != nil {
		return "", err
	}
	peak, err := park.megabytes("VmHWM")
	requests := float64(1 + len(permit))
	return fmt.Sprintf("%s\t%v\t%.0f\t%.0f\t%.2f ms\t%.0f MB", d.name, c, median(c.second)/requests, median(c.first)/requests,
		1000*cpu.Seconds()*requests/float64(c.seconds), peak), err
}

// serveEcho is the yardstick: it decodes a request's JSON and encodes it again.
func serveEcho(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	server := http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request any
		if json.UnmarshalRead(r.Body, &request) != nil || json.MarshalWrite(w, request) != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
	})}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return server.Serve(listener)
}
