package schema_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/schema"
)

// exportDoubling exports a schema in which each definition extends the last one twice.
func exportDoubling(levels int) error {
	definitions := `"d0": {"type": "object", "properties": {"name": {"type": "string"}}}`
	for level := 1; level <= levels; level++ {
		const format = `, "d%d": {"type": "object", "properties": {` +
			`"left": {"allOf": [{"$ref": "#/$defs/d%[2]d"}, {"properties": {"a": {"type": "string"}}}]}, ` +
			`"right": {"allOf": [{"$ref": "#/$defs/d%[2]d"}, {"properties": {"b": {"type": "string"}}}]}}}`
		definitions += fmt.Sprintf(format, level, level-1)
	}
	document := fmt.Sprintf(`{"$defs": {%s}, "$ref": "#/$defs/d%d"}`, definitions, levels)
	_, err := must.Get(schema.Compile([]byte(document))).Export(schema.Anthropic)
	return err
}

func TestAnExportThatDoublesAtEachLevelIsRefused(t *testing.T) {
	assert.NoError(t, exportDoubling(2))
	for _, levels := range []int{20, 30} {
		assert.ErrorContains(t, exportDoubling(levels), "more than 100000 subschemas")
	}
}
