package schema

import (
	"encoding/json"
	"fmt"

	"github.com/sinksafe/sinksafe/internal/export"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Provider is the part of JSON Schema that a model's API takes.
type Provider uint8

// The providers. Standard is the schema as it was given. OpenAI and Anthropic are their strict
// modes, NonStrict is what both take outside those, and Gemini is what parametersJsonSchema takes.
const (
	Standard Provider = iota
	OpenAI
	Anthropic
	Gemini
	NonStrict
)

var providers = map[Provider]*export.Provider{
	OpenAI:    export.OpenAI,
	Anthropic: export.Anthropic,
	Gemini:    export.Gemini,
	NonStrict: export.NonStrict,
}

// Export returns the schema for a tool's definition. A rule that the provider cannot
// express moves to the description, and Parse still enforces it. For OpenAI, which
// wants every field, an optional one may be null. An object also offers the fields that
// its conditions and its allOf describe, and the arguments as a whole those of their union.
//
// The strict modes cannot describe a map or an open value, and Anthropic's cannot
// describe a recursive type. OpenAI's cannot describe an optional field that may be
// null, since the tool would take "left out" for null. Those are errors, as is a schema beyond
// a provider's limits. [Schema.Offer] then falls back on NonStrict.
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
	return exported.Schema.JSON(), nil
}
