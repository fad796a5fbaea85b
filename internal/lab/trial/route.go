package trial

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// An outcome is the accepted answer to a stage, and where it was read. A stage that was forfeited has no value.
type outcome struct {
	value              jsontext.Value
	taskID, artifactID string
	given              string
	unusable           bool
}

// An envelope is a delivery with its recipient.
type envelope struct {
	to       string
	delivery journal.Delivery
}

func question(round int, stage *study.Stage, try int) journal.Question {
	return journal.Question{
		Type: journal.TypeStage, Stage: stage.ID, Name: stage.Name, Round: round, Try: try,
		Instruction: stage.Instruction, Schema: stage.Schema,
	}
}

// route says who is told what of one answer, and which messages go nowhere.
func route(round int, stage *study.Stage, answer outcome) (envelopes []envelope, dropped []*journal.MessageDropped, err error) {
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(answer.value, &fields); err != nil {
		return nil, nil, err
	}
	messages := map[string][]string{}
	for _, edge := range stage.Deliveries {
		if edge.Messages {
			messages[edge.To] = []string{}
		}
	}
	var items []any
	// A study's own schema may allow another shape here, which holds no messages.
	_ = json.Unmarshal(fields[study.MessagesField], &items)
	for _, item := range items {
		message, _ := item.(map[string]any)
		to, addressed := message["to"].(string)
		text, written := message["text"].(string)
		switch {
		case !addressed || !written:
		case messages[to] == nil:
			dropped = append(dropped, &journal.MessageDropped{Stage: stage.ID, Sender: stage.Role, To: to, Text: text})
		default:
			messages[to] = append(messages[to], text)
		}
	}
	for _, edge := range stage.Deliveries {
		if len(edge.Fields) == 0 && len(messages[edge.To]) == 0 {
			continue
		}
		shown := map[string]jsontext.Value{}
		for _, name := range edge.Fields {
			if value, ok := fields[name]; ok {
				shown[name] = value
			}
		}
		data, err := study.Encode(shown)
		if err != nil {
			return nil, nil, err
		}
		envelopes = append(envelopes, envelope{edge.To, journal.Delivery{
			Type: journal.TypeDelivery, Stage: stage.ID, Name: stage.Name, Round: round, Sender: stage.Role,
			TaskID: answer.taskID, ArtifactID: answer.artifactID, Data: data, Messages: append([]string{}, messages[edge.To]...),
		}})
	}
	return envelopes, dropped, nil
}
