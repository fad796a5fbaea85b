package a2a_test

import (
	"strings"
	"testing"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/parktest"
)

func TestATourOverEachBinding(t *testing.T) {
	p, url := serve(t, park.Config{})
	eachBinding(t, url, func(t *testing.T, c client, _ binding) {
		send := func(part *sdk.Part) (reply, object) {
			got := read(t, must.Get(c.SendMessage(t.Context(), &sdk.SendMessageRequest{Message: sdk.NewMessage(sdk.MessageRoleUser, part)})))
			return got, got.task.Artifacts[0].Parts[0].Data().(object)
		}
		first, data := send(sdk.NewTextPart("Take the tour."))
		started, latest := data, first
		for range 6 {
			parktest.Finish(t, p, latest.Run.RunID, "safe")
			latest, data = send(sdk.NewDataPart(object{"skill": "next_ride", "tourId": data["tourId"]}))
		}
		if data["clean"] != 6.0 || !strings.Contains(latest.Instruction, "The tour is over: 6 clean") {
			t.Errorf("the tour ended with %v", data)
		}
		again := must.Get(c.GetTask(t.Context(), &sdk.GetTaskRequest{ID: first.task.ID}))
		if diff := cmp.Diff(started, again.Artifacts[0].Parts[0].Data()); diff != "" {
			t.Errorf("the first Task has changed:\n%s", diff)
		}
	})
}
