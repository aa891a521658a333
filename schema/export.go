package schema

import (
	"encoding/json"
	"fmt"

	"github.com/sinksafe/sinksafe/internal/export"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Provider is the part of JSON Schema that a model's API takes.
type Provider uint8

// The providers. OpenAI and Anthropic are their strict modes, and Gemini is what
// parametersJsonSchema takes.
const (
	Standard Provider = iota
	OpenAI
	Anthropic
	Gemini
)

var providers = map[Provider]*export.Provider{
	OpenAI:    export.OpenAI,
	Anthropic: export.Anthropic,
	Gemini:    export.Gemini,
}

// Export returns the schema for a tool's definition. A rule that the provider cannot
// express moves to the description, and Parse still enforces it. For OpenAI, which
// wants every field, an optional one may be null. In a strict mode an object also
// offers the fields that its conditions and its allOf describe.
//
// The strict modes cannot describe a map or an open value, and Anthropic's cannot
// describe a recursive type. OpenAI's cannot describe an optional field that may be
// null, since the tool would take "left out" for null. Those are errors; use Standard,
// without strict mode.
func (s Schema[T]) Export(p Provider) (json.RawMessage, error) {
	if s.r == nil {
		return nil, refuse.Zero()
	}
	standard := s.r.checker.Describe()
	provider, isRestricted := providers[p]
	if !isRestricted {
		return standard.Document.JSON(), nil
	}
	exported, err := standard.For(provider)
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return exported, nil
}
