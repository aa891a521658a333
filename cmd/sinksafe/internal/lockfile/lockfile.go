// Package lockfile reads and writes the lock file: the definitions of upstream tools that a person
// has accepted. It has them whole, so that a change can be shown, and a policy checked offline.
package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const version = 1

// A Lock has the pinned definitions, by the name of their server.
type Lock map[string][]*mcp.Tool

type document struct {
	Version int  `json:"version"`
	Servers Lock `json:"servers"`
}

// Parse reads a lock file. Where there is none, content is nil, and nothing is pinned.
func Parse(content []byte) (Lock, error) {
	if content == nil {
		return Lock{}, nil
	}
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	var d document
	err := json.Unmarshal(content, &d)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, atOffset(content, syntax.Offset, err)
	}
	if d.Version != version {
		return nil, fmt.Errorf("line 1: this sinksafe reads lock files of version %d only", version)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, atOffset(content, mistyped.Offset, fmt.Errorf("%s cannot be a JSON %s", mistyped.Field, mistyped.Value))
	}
	if err != nil {
		return nil, err
	}
	return d.Servers, d.Servers.validate()
}

func atOffset(content []byte, offset int64, err error) error {
	before := content[:min(offset, int64(len(content)))]
	return fmt.Errorf("line %d: %w", 1+bytes.Count(before, []byte("\n")), err)
}

func (l Lock) validate() error {
	if l == nil {
		return errors.New("line 1: servers is missing")
	}
	for server, definitions := range l {
		isPinned := map[string]bool{}
		for _, definition := range definitions {
			if definition == nil || definition.Name == "" {
				return fmt.Errorf("a tool of %q has no name", server)
			}
			if isPinned[definition.Name] {
				return fmt.Errorf("the tool %q of %q is there twice", definition.Name, server)
			}
			isPinned[definition.Name] = true
		}
	}
	return nil
}

// Format returns the lock as its file has it.
func (l Lock) Format() ([]byte, error) { return Indented(document{Version: version, Servers: l}) }

// Indented returns a lock or a definition as JSON with one value a line, so that it diffs well.
func Indented[T document | *mcp.Tool](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return text.Bytes(), err
}
