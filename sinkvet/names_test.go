package sinkvet

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/test/manual"
)

// A name that the library has dropped would match nothing, and its flows would go unreported.
func TestEachNameOfThisLibraryExists(t *testing.T) {
	var declared []string
	for _, pkg := range []string{"allowlist", "capability", "capability/sandbox", "codec", "gate", "param", "schema", "screen", "sink"} {
		for name := range declarations(t, manual.Root()+"/"+pkg) {
			declared = append(declared, library+pkg+"."+name)
		}
	}

	patterns := slices.Concat(cleanResults.patterns, slices.Collect(maps.Keys(handlers)))
	for _, s := range sinks {
		patterns = append(patterns, s.names.patterns...)
	}
	for _, d := range defences {
		patterns = append(patterns, d.names.patterns...)
	}
	for pkg, listed := range sources {
		for _, name := range listed {
			patterns = append(patterns, pkg+"."+name)
		}
	}
	patterns = slices.DeleteFunc(patterns, func(pattern string) bool { return !strings.HasPrefix(pattern, library) })
	require.NotEmpty(t, patterns)

	for _, pattern := range patterns {
		t.Run(strings.TrimPrefix(pattern, library), func(t *testing.T) {
			assert.True(t, slices.ContainsFunc(declared, names(pattern).match))
		})
	}
}
