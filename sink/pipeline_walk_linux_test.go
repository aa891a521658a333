package sink_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func TestFindHidesWhatItsTestOfTheNameLetsThrough(t *testing.T) {
	added := map[string]string{
		"secrets.json": "", "src/a/secrets.json": "", ".ssh/config.json": "", "src/.env": "", "src/out.json": "-> /", "src/a\xffb.json": "",
	}
	lines := []string{
		"find -name '*.json' | sort", "find -maxdepth 3 -type f -name '*.js*n' | sort", "find -name '*' | sort",
		"find -name main.go -o -print | sort", "find ! -name main.go | sort", "find -not -name main.go | sort",
		"find -print -name main.go | sort", "find -name '*.jso[n]' | sort", "find -name '*.jso?' | sort",
		`find -name '*.jso\n' | sort`, "find -iname '*.JSON' | sort", "find -name '*.json' -depth | sort",
		"find -type f '(' -name main.go -o -name '*.json' ')' | sort",
	}
	t.Run("GNU", func(t *testing.T) { assertHidden(t, allowlist.ReadOnlyPrograms(), added, lines...) })
	t.Run("BusyBox", func(t *testing.T) {
		usePrograms(t, "busybox", "busybox", "find")
		assertHidden(t, allowlist.ReadOnlyPrograms(), added, lines...)
	})
}

// The tree has enough directories, and enough files in one, for several processors.
func TestAWideTreeKeepsItsOrderAndHidesHardLinks(t *testing.T) {
	tree := map[string]string{".env": "tea\n"}
	for i := range 20 {
		tree[fmt.Sprintf("d%d/sub/a.txt", i)] = "tea\n"
	}
	for i := range 150 {
		tree[fmt.Sprintf("d0/%d.txt", i)] = "tea\n"
	}
	root := testenv.Tree(t, tree)
	want := map[string]outcome{}
	for _, line := range []string{
		"find d*", "find . -name '*.txt'", "grep -r tea d*", "grep -r --include='*.txt' tea", "ls -R", "du -a d* | cut -f2", "wc -l */*.txt",
	} {
		want[line] = runInBash(root, line)
	}
	for i := range 20 {
		require.NoError(t, os.Link(filepath.Join(root, ".env"), filepath.Join(root, fmt.Sprintf("d%d/twin.txt", i))))
	}

	commands := allowlist.MustCommands(allowlist.MustDir(root), allowlist.ReadOnlyPrograms())
	for line, inBash := range want {
		assert.Equal(t, inBash, outcomeOf(runLine(t, sink.NewShell(), commands, line)), line)
	}
}

func TestAGlobsMatchIsRefusedWhereItsNameWouldBe(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"~/a.txt": "tea", "d/b.txt": "tea"})
	commands := allowlist.MustCommands(allowlist.MustDir(root), allowlist.ReadOnlyPrograms())
	for line, code := range map[string]string{
		"cat */a.t*":   sinksafe.CodeOutsideRoot,
		"cat ./*/a.t*": "",
		"cat */b.t*":   "",
	} {
		_, err := commands.Check(line)
		assert.Equal(t, code, sinksafe.Code(err), line)
	}
}
