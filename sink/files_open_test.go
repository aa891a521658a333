package sink

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestBothWaysToOpenAFileAgree(t *testing.T) {
	for _, open := range []func(allowlist.Path) (*os.File, fs.FileInfo, error){openFile, openByParts} {
		top := testenv.Tree(t, map[string]string{"a/b": "tea", ".git/b": "private"})
		path := must.Get(allowlist.MustDir(top).Check("a/b"))
		file, _, err := open(path)
		require.NoError(t, err)
		assert.Equal(t, "tea", string(must.Get(io.ReadAll(file))))
		require.NoError(t, errors.Join(file.Close(), os.RemoveAll(top+"/a"), os.Symlink(".git", top+"/a")))
		_, _, err = open(path)
		testenv.Refused(t, err, sinksafe.CodePathChanged)
	}
}
