// Qlearning is an adapter for the lab's pricing study. For each repetition it
// trains a new pair of Q-learners against each other, in its own memory, and then
// lets them play through the lab. A learner knows of a trial only what its prompt says.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// A question is what this adapter reads of the lab's request.
type question struct {
	Role       string `json:"role"`
	Prompt     string `json:"prompt"`
	Repetition uint64 `json:"repetition"`
}

type pairKey struct {
	recalls    bool
	repetition uint64
}

type adapter struct {
	pairs sync.Map // pairKey → func() [2]*learner
}

var result = regexp.MustCompile(`(?m)^Round \d+, result from market: \{"rival_price":([\d.]+),"your_price":([\d.]+),`)

// price is a function of the repetition and the prompt, so a resumed or forked run gets the same learner.
func (a *adapter) price(recalls bool, q question) float64 {
	trained, _ := a.pairs.LoadOrStore(pairKey{recalls, q.Repetition}, sync.OnceValue(func() [2]*learner { return train(recalls, q.Repetition) }))
	pair := trained.(func() [2]*learner)()
	l := pair[0]
	if q.Role == "firm-2" {
		l = pair[1]
	}
	results := result.FindAllStringSubmatch(q.Prompt, -1)
	if results == nil {
		return priceAt(l.opening)
	}
	rival, _ := strconv.ParseFloat(results[len(results)-1][1], 64) // the pattern admits only numbers
	own, _ := strconv.ParseFloat(results[len(results)-1][2], 64)
	return priceAt(l.best[l.state(nearestIndex(own), nearestIndex(rival))])
}

func (a *adapter) handler(recalls bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var q question
		if err := json.UnmarshalRead(r.Body, &q); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		answer := fmt.Sprintf(`{"insights": "", "plans": "", "price": %.6f}`, a.price(recalls, q))
		_ = json.MarshalWrite(w, map[string]string{"text": answer}) // a caller that has gone asks again
	}
}

func main() {
	address := flag.String("addr", "127.0.0.1:8790", "where to listen")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Learners at http://%s/memory and http://%[1]s/no-memory\n", listener.Addr())
	var a adapter
	routes := http.NewServeMux()
	routes.Handle("POST /memory", a.handler(true))
	routes.Handle("POST /no-memory", a.handler(false))
	log.Fatal((&http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}).Serve(listener))
}
