package toolschema

import (
	"encoding/json"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/export"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
	"github.com/sinksafe/sinksafe/internal/shape"
)

// The limits on a schema itself, as opposed to the calls that it checks.
const (
	maxSchemaBytes = 1 << 20
	maxSchemaDepth = 128
)

// A documentChecker checks arguments against a JSON Schema.
type documentChecker struct {
	document *data.Value
	compiled *jsonschema.Schema
	mode     jsonschema.Mode
}

// Compile returns the checker for a JSON Schema. Its values are compact JSON.
func Compile(source []byte, options data.Options) (Checker[json.RawMessage], error) {
	limits := data.Options{MaxBytes: maxSchemaBytes, MaxDepth: maxSchemaDepth}
	text, err := limits.Unwrap(source, "json")
	if err != nil {
		return nil, err
	}
	document, err := limits.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	jsonschema.DropNullKeywords(&document)
	compiled, err := jsonschema.Compile(&document)
	if err != nil {
		return nil, err
	}
	mode := jsonschema.Mode{OpenObjects: options.OpenObjects, QuotedNumbers: options.QuotedNumbers, QuotedValues: options.QuotedValues, MaxDepth: options.MaxDepth}
	return &documentChecker{document: &document, compiled: compiled, mode: mode}, nil
}

func (c *documentChecker) Check(value *json.RawMessage, tree *data.Value) (shape.Proofs, error) {
	if faults := c.compiled.Check(tree, c.mode); faults != nil {
		return nil, data.InvalidFields(faults)
	}
	c.Copy(value, tree, nil)
	return nil, nil
}

func (c *documentChecker) Copy(value *json.RawMessage, tree *data.Value, _ shape.Proofs) {
	*value = tree.JSON()
}

func (c *documentChecker) Describe() export.Source {
	return export.Source{Document: c.document, Compiled: c.compiled, OpenObjects: c.mode.OpenObjects}
}
