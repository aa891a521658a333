package adaptertest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/must"
)

// Serve starts a mock of OpenAI's chat completions that follows the script, and returns its URL.
func Serve(t *testing.T, script *Script) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		var completion completionRequest
		assert.NoError(t, json.Unmarshal(body, &completion))

		turn := script.Reply(completion.asRequest(string(body)))
		if completion.Stream {
			streamTurn(w, turn)
		} else {
			writeTurn(w, turn)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

type completionRequest struct {
	Stream bool
	Tools  []struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
	Messages []struct {
		Role       string
		Content    any
		ToolCallID string `json:"tool_call_id"`
		ToolCalls  []struct {
			ID       string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
}

func (c completionRequest) asRequest(whole string) Request {
	request := Request{Schemas: map[string]string{}, Descriptions: map[string]string{}, Whole: whole}
	for _, tool := range c.Tools {
		request.Schemas[tool.Function.Name] = string(tool.Function.Parameters)
		request.Descriptions[tool.Function.Name] = tool.Function.Description
	}
	for i, message := range c.Messages {
		// A user's message after the first stands where the adapter was given no turn of the model's.
		if message.Role == "assistant" || message.Role == "user" && i > 0 {
			request.Turns++
		}
		if message.Role == "tool" {
			request.Results = append(request.Results, Result{ID: message.ToolCallID, Content: fmt.Sprint(message.Content)})
		}
		for _, call := range message.ToolCalls {
			request.Calls = append(request.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
	}
	return request
}

type object = map[string]any

func wireCall(index int, call Call) object {
	return object{"index": index, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}}
}

func completionOf(choice object) []byte {
	choice["index"] = 0
	return must.Get(json.Marshal(object{"id": "completion", "model": "scripted", "choices": []object{choice}}))
}

func writeTurn(w http.ResponseWriter, turn Turn) {
	var calls []object
	for i, call := range turn.Calls {
		calls = append(calls, wireCall(i, call))
	}
	w.Header().Set("Content-Type", "application/json")
	message := object{"role": "assistant", "content": turn.Text, "tool_calls": calls}
	_, _ = w.Write(completionOf(object{"message": message, "finish_reason": turn.Finish}))
}

// streamTurn sends each call in two fragments, and the finish reason in a chunk of its own.
func streamTurn(w http.ResponseWriter, turn Turn) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choice object) { fmt.Fprintf(w, "data: %s\n\n", completionOf(choice)) }

	send(object{"delta": object{"role": "assistant", "content": turn.Text}})
	for i, call := range turn.Calls {
		half := len(call.Arguments) / 2
		first := wireCall(i, Call{ID: call.ID, Name: call.Name, Arguments: call.Arguments[:half]})
		second := object{"index": i, "function": object{"arguments": call.Arguments[half:]}}
		send(object{"delta": object{"tool_calls": []object{first}}})
		send(object{"delta": object{"tool_calls": []object{second}}})
	}
	send(object{"delta": object{}, "finish_reason": turn.Finish})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
