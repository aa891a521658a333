package lockfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/lockfile"
)

// stored is a lock file of version 1, which must stay readable.
const stored = `{
  "version": 1,
  "servers": {
    "fs": [
      {
        "description": "Reads <a> file.",
        "inputSchema": {
          "type": "object"
        },
        "name": "read"
      }
    ]
  }
}
`

func TestAStoredLockIsReadAndWrittenAlike(t *testing.T) {
	for _, content := range []string{stored, "\uFEFF" + strings.ReplaceAll(stored, "\n", "\r\n")} {
		lock, err := lockfile.Parse([]byte(content))
		require.NoError(t, err)
		written, err := lock.Format()
		require.NoError(t, err)
		assert.Equal(t, stored, string(written)) //nolint:testifylint // the layout is what is tested
	}
}

func TestADamagedLockIsAnError(t *testing.T) {
	for _, test := range []struct{ name, content, says string }{
		{"empty", "", "line 1"},
		{"cut short", stored[:40], "line 4"},
		{"a later version", `{"version": 2, "servers": []}`, "version 1 only"},
		{"no servers", `{"version": 1}`, "servers is missing"},
		{"a wrong type", strings.Replace(stored, `"read"`, "5", 1), "line 10"},
		{"a null tool", `{"version": 1, "servers": {"fs": [null]}}`, "no name"},
		{"a tool twice", `{"version": 1, "servers": {"fs": [{"name": "a"}, {"name": "a"}]}}`, "twice"},
	} {
		_, err := lockfile.Parse([]byte(test.content))
		assert.ErrorContains(t, err, test.says, test.name)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(stored))
	f.Fuzz(func(t *testing.T, content []byte) {
		lock, err := lockfile.Parse(content)
		if err != nil {
			return
		}
		written, err := lock.Format()
		require.NoError(t, err)
		_, err = lockfile.Parse(written)
		require.NoError(t, err)
	})
}
