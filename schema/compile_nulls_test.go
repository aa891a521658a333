package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/schema"
)

func TestAKeywordThatAGeneratorLeftNullIsLeftOut(t *testing.T) {
	compiled, err := schema.Compile([]byte(`{"type":"object","required":null,"properties":{
		"title":{"type":"string","description":null,"default":null},
		"more":{"type":"object","properties":null}}}`))
	require.NoError(t, err)
	_, err = compiled.Parse([]byte(`{"title":"a","more":{}}`))
	require.NoError(t, err)
	_, err = compiled.Parse([]byte(`{"title":5}`))
	require.Error(t, err)

	exported, err := compiled.Export(schema.Standard)
	require.NoError(t, err)
	assert.NotRegexp(t, `"(required|description|properties)":null`, string(exported))
}

func TestANullBoundIsStillAnError(t *testing.T) {
	_, err := schema.Compile([]byte(`{"type":"object","properties":{"n":{"type":"integer","maximum":null}}}`))
	assert.ErrorContains(t, err, "maximum")
}
