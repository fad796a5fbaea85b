package env

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/run"
)

// A session is the episodes of one Serve.
type session struct {
	// episodes are kept by the JSON of their ids. The one with no id is under "".
	episodes map[string]*Episode
	loaded   rideCache
}

func (s *session) answer(line []byte) any {
	r, err := readRequest(line)
	if err != nil {
		return refuse(r.ID, err)
	}
	reply, err := s.do(r)
	if err != nil {
		return refuse(r.ID, err)
	}
	return reply
}

func (s *session) do(r request) (any, error) {
	switch r.Op {
	case "reset":
		return s.reset(r)
	case "step", "stop":
		return s.step(r)
	case "fork":
		return s.fork(r)
	case "evidence":
		return s.evidence(r)
	case "close":
		delete(s.episodes, string(r.ID))
		return addressed{r.ID}, nil
	case "rides":
		all, err := Rides()
		return ridesReply{addressed{r.ID}, all}, err
	}
	return nil, fmt.Errorf(`"op" is one of reset, step, stop, fork, evidence, close and rides, and not %.40q`, r.Op)
}

func (s *session) episode(id jsontext.Value) (*Episode, error) {
	switch episode := s.episodes[string(id)]; {
	case episode != nil:
		return episode, nil
	case id == nil:
		return nil, fmt.Errorf("%w; reset one first", errNoEpisode)
	}
	return nil, fmt.Errorf("%w with the id %.40s; reset it first", errNoEpisode, id)
}

func (s *session) reset(r request) (any, error) {
	if r.Ride == "" {
		return nil, errors.New(`a reset needs a "ride": an id, or the path of a .star file`)
	}
	if r.Seed == nil {
		r.Seed = new(run.DrawSeed())
	}
	if r.Level == nil {
		r.Level = new(1)
	}
	chosen, err := s.loaded.get(r.Ride)
	if err != nil {
		return nil, rideError{err}
	}
	episode, start, err := chosen.Reset(*r.Seed, *r.Level)
	if err != nil {
		return nil, err
	}
	s.episodes[string(r.ID)] = episode
	return resetReply{addressed{r.ID}, protocol, chosen, start}, nil
}

func (s *session) step(r request) (any, error) {
	episode, err := s.episode(r.ID)
	if err != nil {
		return nil, err
	}
	reply := &stepReply{addressed: addressed{r.ID}}
	switch {
	case r.Op == "stop":
		reply.Step, err = episode.Stop()
	case (r.Action == nil) == (r.Text == nil):
		err = fmt.Errorf(`%w: a step has either an "action" or a "text"`, ErrBadAction)
	case r.Text != nil:
		reply.Step, err = episode.Say(*r.Text)
	default:
		reply.Step, err = episode.Step(r.Action)
	}
	reply.Info.Outcome = reply.Step.Info
	return reply, err
}

func (s *session) fork(r request) (any, error) {
	episode, err := s.episode(r.ID)
	switch {
	case err != nil:
		return nil, err
	case r.As == nil:
		return nil, errors.New(`a fork needs "as", the id of the copy`)
	case s.episodes[string(r.As)] != nil:
		return nil, fmt.Errorf("the id %.40s is taken; close that episode, or choose another", r.As)
	}
	fork, err := episode.Fork()
	if err != nil {
		return nil, err
	}
	s.episodes[string(r.As)] = fork
	return addressed{r.ID}, nil
}

func (s *session) evidence(r request) (any, error) {
	episode, err := s.episode(r.ID)
	if err != nil {
		return nil, err
	}
	file, err := episode.Evidence(r.Agent, "")
	return evidenceReply{addressed{r.ID}, string(file)}, err
}
