package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sinksafe/sinksafe/gate/provenance"
)

type conversation struct {
	ID       json.RawMessage   `json:"id"`
	Messages []json.RawMessage `json:"messages"`
}

// eachConversation calls use with the id and the messages of each conversation in a log. An error
// names the line on which its conversation starts.
func eachConversation(in io.Reader, use func(id string, messages []provenance.Message) error) error {
	log, err := io.ReadAll(transform.NewReader(in, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(log))
	line, counted := 1, 0
	for n := 1; ; n++ {
		rest := bytes.TrimLeft(log[decoder.InputOffset():], " \t\r\n")
		if len(rest) == 0 {
			return nil
		}
		start := len(log) - len(rest)
		line += bytes.Count(log[counted:start], []byte("\n"))
		counted = start

		id, messages, err := readConversation(decoder)
		if id == "" {
			id = fmt.Sprint(n)
		}
		if err == nil {
			err = use(id, messages)
		}
		if err != nil {
			return fmt.Errorf("line %d, conversation %d: %w", line, n, err)
		}
	}
}

func readConversation(decoder *json.Decoder) (id string, messages []provenance.Message, err error) {
	var c conversation
	err = decoder.Decode(&c)
	_, isOtherShape := errors.AsType[*json.UnmarshalTypeError](err)
	if isOtherShape || err == nil && c.Messages == nil {
		return "", nil, errors.New(`it is not an object with a list of "messages"`)
	}
	if err != nil {
		return "", nil, err
	}
	for i, document := range c.Messages {
		m, err := readMessage(document)
		if err != nil {
			return "", nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		messages = append(messages, m)
	}
	return strings.Trim(string(c.ID), `"`), messages, nil
}

func readMessage(document []byte) (provenance.Message, error) {
	var m provenance.Message
	if err := json.Unmarshal(document, &m); err != nil {
		return m, err
	}
	for _, call := range m.ToolCalls {
		if call.Name == "" {
			return m, errors.New("a tool call has no name")
		}
	}
	return m, m.Err()
}
