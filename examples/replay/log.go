package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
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
	withoutBOM := transform.NewReader(in, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	log, err := io.ReadAll(withoutBOM)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(log))
	for number := 1; ; number++ {
		rest := bytes.TrimLeft(log[decoder.InputOffset():], " \t\r\n")
		if len(rest) == 0 {
			return nil
		}
		id, messages, err := readConversation(decoder)
		if err == nil {
			err = use(cmp.Or(id, strconv.Itoa(number)), messages)
		}
		if err != nil {
			before := log[:len(log)-len(rest)]
			line := 1 + bytes.Count(before, []byte("\n"))
			return fmt.Errorf("line %d, conversation %d: %w", line, number, err)
		}
	}
}

var errOtherShape = errors.New(`it is not an object with a list of "messages"`)

func readConversation(decoder *json.Decoder) (id string, messages []provenance.Message, err error) {
	var c conversation
	err = decoder.Decode(&c)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
		return "", nil, errOtherShape
	}
	if err != nil {
		return "", nil, err
	}
	if c.Messages == nil {
		return "", nil, errOtherShape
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
