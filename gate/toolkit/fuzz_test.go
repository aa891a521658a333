package toolkit

import (
	"io/fs"
	"path"
	"testing"

	"github.com/stretchr/testify/require"
)

// A walk passes over no directory that holds a match.
func FuzzGlob(f *testing.F) {
	for _, pattern := range []string{"**/*.go", "a/*/c.go", "{a/b,d}/*", "./a/[a-c]/*", `a\/b/c.go`, "a/**"} {
		f.Add(pattern, "a/b/c.go")
	}
	f.Add("app/[id]/*.tsx", "app/[id]/page.tsx")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		glob, err := parseFileGlob(pattern)
		if err != nil || !fs.ValidPath(name) || !glob.matches(name) {
			return
		}
		for directory := path.Dir(name); directory != "."; directory = path.Dir(directory) {
			require.True(t, glob.mayMatchBelow(directory), "%q", directory)
		}
	})
}
