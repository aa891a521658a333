package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/schema"
)

const maxLineBytes = 1 << 20

type toolCall struct {
	ID        string          `json:"id,omitempty" validate:"freetext"`
	Name      string          `json:"name" pattern:"[[:print:]]{1,64}"`
	Arguments json.RawMessage `json:"arguments,omitempty" validate:"freetext"`
}

var toolCalls = schema.MustFor[toolCall](schema.WithMaxBytes(maxLineBytes))

type userMessage struct {
	User string `json:"user" validate:"freetext"`
}

var userMessages = schema.MustFor[userMessage](schema.WithMaxBytes(maxLineBytes))

// An agent stands in for the agent loop.
type agent struct {
	gate  *gate.Gate
	conv  gate.Conversation
	trace *provenance.Trace
}

// replay prints one line for each call.
func (a agent) replay(ctx context.Context, calls io.Reader, out io.Writer) error {
	withoutBOM := transform.NewReader(calls, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	// The buffer is larger than the limit, so the schema refuses a line that fills it.
	lines := bufio.NewReaderSize(withoutBOM, 2*maxLineBytes)
	isNewLine := true // and not the rest of one that was too long
	for {
		line, hasMore, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && isNewLine && len(bytes.TrimSpace(line)) > 0 {
			_, err = io.WriteString(out, a.dispatch(ctx, line))
		}
		if err != nil {
			return err
		}
		isNewLine = !hasMore
	}
}

// dispatch takes a user's message or a call, and returns what to print.
func (a agent) dispatch(ctx context.Context, line []byte) string {
	if message, err := userMessages.Parse(line); err == nil {
		a.trace.AddUser(message.Value().User)
		return ""
	}
	valid, err := toolCalls.Parse(line)
	if err != nil {
		return report("-", gate.Result{Code: sinksafe.Code(err), Content: err.Error()})
	}
	call := valid.Value()
	var text string
	if err := json.Unmarshal(call.Arguments, &text); err == nil { // the arguments came as a string of JSON
		call.Arguments = []byte(text)
	}
	result := a.gate.Call(ctx, a.conv, gate.Call{ID: call.ID, Name: call.Name, Arguments: call.Arguments})
	return report(call.Name, result)
}

func report(name string, r gate.Result) string {
	_, isText := r.Value.(string)
	switch {
	case r.Code == sinksafe.CodeToolFailed:
		r.Content = fmt.Sprintf(`{"error":%q}`, r.Content)
	case r.Code != "":
		return fmt.Sprintf("refused  %-14s  %s: %s\n", name, r.Code, r.Content)
	case isText:
		r.Content = strconv.Quote(r.Content)
	}
	return fmt.Sprintf("allowed  %-14s  %s\n", name, r.Content)
}
