package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/schema"
)

const maxLineBytes = 1 << 20

type toolCall struct {
	ID        string          `json:"id,omitempty" validate:"freetext"`
	Name      string          `json:"name" pattern:"[[:print:]]{1,64}"`
	Arguments json.RawMessage `json:"arguments,omitempty" validate:"freetext"`
}

var toolCalls = schema.MustFor[toolCall](schema.WithMaxBytes(maxLineBytes))

// replay stands in for the agent loop.
func replay(ctx context.Context, tools allowlist.Map[tool], g capability.Grant, calls io.Reader, out io.Writer) error {
	// The buffer is larger than the limit, so the schema refuses a line that fills it.
	lines := bufio.NewReaderSize(transform.NewReader(calls, unicode.BOMOverride(encoding.Nop.NewDecoder())), 2*maxLineBytes)
	for {
		line, more, err := lines.ReadLine()
		if err == nil && len(bytes.TrimSpace(line)) > 0 {
			_, err = io.WriteString(out, report(dispatch(ctx, tools, g, line)))
		}
		for more && err == nil {
			_, more, err = lines.ReadLine()
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func dispatch(ctx context.Context, tools allowlist.Map[tool], g capability.Grant, line []byte) (name string, result any, err error) {
	valid, err := toolCalls.Parse(line)
	if err != nil {
		return "", nil, err
	}
	call := valid.Value()
	t, err := tools.Accept(call.Name)
	if err != nil {
		return call.Name, nil, err
	}
	var text string
	if json.Unmarshal(call.Arguments, &text) == nil {
		call.Arguments = []byte(text)
	}
	result, err = t.call(ctx, g, call.Arguments)
	return call.Name, result, err
}

func report(name string, result any, err error) string {
	name = cmp.Or(name, "-")
	if code := sinksafe.Code(err); code != "" {
		return fmt.Sprintf("refused  %-14s  %s: %v\n", name, code, err)
	}
	if err != nil { // the call was allowed, but its effect failed
		result = map[string]string{"error": err.Error()}
	}
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(result); err != nil {
		return report(name, nil, err)
	}
	return fmt.Sprintf("allowed  %-14s  %s", name, text.String())
}
