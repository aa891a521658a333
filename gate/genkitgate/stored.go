package genkitgate

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/firebase/genkit/go/ai"

	"github.com/sinksafe/sinksafe/gate/internal/turn"
)

// A storedSuspension is a Suspension as JSON. Its keys must stay.
type storedSuspension struct {
	Messages json.RawMessage `json:"messages"`
	Replies  []turn.Reply    `json:"replies"`
}

// MarshalJSON writes all that is needed to resume, tokens included.
func (s Suspension) MarshalJSON() ([]byte, error) {
	messages, err := json.Marshal(s.messages)
	if err != nil {
		return nil, err
	}
	return json.Marshal(storedSuspension{Messages: messages, Replies: s.replies})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Suspension) UnmarshalJSON(document []byte) error {
	var stored storedSuspension
	if err := json.Unmarshal(document, &stored); err != nil {
		return fmt.Errorf("genkitgate: reading a suspension: %w", err)
	}
	if len(stored.Messages) == 0 || len(stored.Replies) == 0 {
		return errors.New("genkitgate: the JSON is not that of a suspension")
	}
	messages, err := decodeMessages(stored.Messages)
	if err != nil {
		return fmt.Errorf("genkitgate: reading a suspension: %w", err)
	}
	*s = Suspension{messages: messages, replies: stored.Replies}
	return nil
}

// decodeMessages returns the messages as they were before they were stored.
func decodeMessages(document []byte) ([]*ai.Message, error) {
	var messages []*ai.Message
	if err := json.Unmarshal(document, &messages); err != nil {
		return nil, err
	}
	if slices.Contains(messages, nil) {
		return nil, errors.New("a message is null")
	}
	var written []struct {
		Content []struct {
			ToolRequest struct{ Input json.RawMessage }
		}
	}
	if err := json.Unmarshal(document, &written); err != nil {
		return nil, err
	}

	for i, message := range written {
		for j, part := range message.Content {
			if err := restorePart(messages[i].Content[j], part.ToolRequest.Input); err != nil {
				return nil, err
			}
		}
	}
	return messages, nil
}

// restorePart undoes what Genkit's decoding does to a part. It rounds the numbers of a call, so the
// model would find other ids in its history than it wrote. And it leaves the signature of a model's
// reasoning as base64, which the plugins pass over, so the provider would refuse the history.
func restorePart(part *ai.Part, input json.RawMessage) error {
	if part == nil {
		return errors.New("a part of a message is null")
	}
	if text, ok := part.Metadata["signature"].(string); ok {
		if signature, err := base64.StdEncoding.Strict().DecodeString(text); err == nil {
			part.Metadata["signature"] = signature
		}
	}
	if input == nil || !part.IsToolRequest() {
		return nil
	}
	var err error
	part.ToolRequest.Input, err = decodeExactly(input)
	return err
}
