// Package testenv holds what the project's own tests share.
package testenv

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/test/manual"
)

// Missing skips a test that lacks something it needs, or fails it in CI.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Long skips, under -short, a test that tries a great many cases one after another, or runs other tests again.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the corpora and the long runs")
	}
}

// CorpusText reads a file from the directory that SINKSAFE_CORPORA names, by default
// ../shared/corpora beside the checkout. In a clone that has neither, the test skips, also in CI.
func CorpusText(t testing.TB, name string) string {
	t.Helper()
	Long(t)
	dir := os.Getenv("SINKSAFE_CORPORA")
	if dir == "" {
		dir = filepath.Join(manual.Root(), "..", "shared", "corpora")
		if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
			// .ci/run knows such a test by these words.
			t.Skipf("%s needs the corpora; see docs/testing.md", t.Name())
		}
	}
	text, err := fs.ReadFile(os.DirFS(dir), name)
	if err != nil {
		Missing(t, "the corpus %s is absent; set SINKSAFE_CORPORA to the directory that holds it", name)
	}
	return string(text)
}

// Corpus reads a corpus in JSON Lines.
func Corpus[T any](t testing.TB, name string) []T {
	t.Helper()
	var records []T
	decoder := json.NewDecoder(strings.NewReader(CorpusText(t, name)))
	for decoder.More() {
		var record T
		require.NoError(t, decoder.Decode(&record))
		records = append(records, record)
	}
	require.NotEmpty(t, records)
	return records
}

// Refused asserts that err is a short Rejection with the code, and returns it.
func Refused(t require.TestingT, err error, code string, msgAndArgs ...any) *sinksafe.Rejection {
	if h, ok := t.(interface{ Helper() }); ok {
		h.Helper()
	}
	var r *sinksafe.Rejection
	require.ErrorAs(t, err, &r, msgAndArgs...)
	require.Equal(t, code+": "+r.Error(), r.Code+": "+r.Error(), msgAndArgs...) // a failure shows the reason too
	require.Less(t, len(err.Error()), 2048, msgAndArgs...)
	return r
}

// Tree makes a temporary directory. A name that ends in a slash is a directory, a
// content that starts with "-> " makes a symlink, and the rest are files. In a
// symlink's target, $T stands for the temporary directory.
func Tree(t testing.TB, entries map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	Grow(t, root, entries)
	return root
}

// Grow adds to a directory, in the manner of Tree.
func Grow(t testing.TB, root string, entries map[string]string) {
	t.Helper()
	for name, content := range entries {
		full := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(full), 0o750))
		target, isSymlink := strings.CutPrefix(content, "-> ")
		switch {
		case isSymlink:
			require.NoError(t, os.Symlink(strings.Replace(target, "$T", root, 1), full))
		case strings.HasSuffix(name, "/"):
			require.NoError(t, os.MkdirAll(full, 0o750))
		default:
			require.NoError(t, os.WriteFile(full, []byte(content), 0o600))
		}
	}
}

// Rounds returns how many seeded cases a test tries: n, times SINKSAFE_ROUNDS if set.
func Rounds(n int) int {
	factor, _ := strconv.Atoi(os.Getenv("SINKSAFE_ROUNDS"))
	return n * max(factor, 1)
}

// Sweep is Rounds for a test that is [Long].
func Sweep(t testing.TB, n int) int {
	t.Helper()
	Long(t)
	return Rounds(n)
}

// Seed makes property tests repeatable, unless -rapid.seed chooses otherwise.
// Call it from init in a package whose tests import rapid.
func Seed() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
