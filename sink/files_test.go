//go:build unix

package sink_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

// A site is a directory with neighbours, and every permit for it.
type site struct {
	*sink.Files
	ctx context.Context
	top string
	dir allowlist.Dir
	g   capability.Grant
}

func newSite(t *testing.T, opts ...sink.FilesOption) *site {
	s := &site{Files: sink.NewFiles(opts...), ctx: t.Context(), top: testenv.Tree(t, map[string]string{
		"site-old/a.txt": "outside", "site/a.txt": "0123456789", "site/sub/a.txt": "inner", "site/sub/empty/": "",
		"site/private/a.txt": "hidden", "site/mixed/.env": "hidden", "site/.bashrc": "rc",
		"site/link.txt": "-> sub/a.txt", "site/out": "-> ../site-old", "site/sneak": "-> private",
	})}
	s.dir = allowlist.MustDir(s.host("."), allowlist.WithDeny("private", "/moved/a.txt"))
	s.g = capability.New(s.AllowRead(s.dir), s.AllowWrite(s.dir))
	return s
}

func (s *site) path(name string) allowlist.Path { return must.Get(s.dir.Check(name)) }
func (s *site) host(name string) string         { return filepath.Join(s.top, "site", name) }

func (s *site) read(name string) (string, error) {
	data, err := s.ReadFile(s.ctx, s.g, s.path(name))
	return string(data), err
}

func (s *site) write(name, text string) error {
	return s.WriteFile(s.ctx, s.g, s.path(name), []byte(text))
}
func (s *site) rename(from, to string) error { return s.Rename(s.ctx, s.g, s.path(from), s.path(to)) }

func (s *site) walk(at func(string) error) (names []string, err error) {
	err = s.Walk(s.ctx, s.g, s.path("."), func(p allowlist.Path, _ fs.DirEntry) error {
		names = append(names, p.String())
		return at(p.String())
	})
	return names, err
}

func relink(t *testing.T, name, target string) {
	t.Helper()
	require.NoError(t, os.RemoveAll(name))
	require.NoError(t, os.Symlink(target, name))
}

func TestFilesRoundTrip(t *testing.T) {
	s := newSite(t)
	require.NoError(t, s.MkdirAll(s.ctx, s.g, s.path("a b/pages")))
	for _, name := range []string{"a b/pages/[...rest].go", "draft..2.txt", "./a b/café.txt", "sub/../new", s.host("abs"), "link.txt", strings.Repeat("n", 255)} {
		require.NoError(t, s.write(name, name))
		assert.Equal(t, name, must.Get(s.read(name)))
		assert.EqualValues(t, len(name), must.Get(s.Stat(s.ctx, s.g, s.path(name))).Size())
		require.NoError(t, s.Remove(s.ctx, s.g, s.path(name)))
		assert.ErrorIs(t, errOf(s.read(name)), fs.ErrNotExist)
	}
	assert.Equal(t, "link.txt", must.Get(s.read("sub/a.txt")), "a write follows a symlink, and Remove does not")
}

func TestFilesLimits(t *testing.T) {
	s := newSite(t, sink.WithMaxFileBytes(5), sink.WithMaxFileEntries(2))
	assert.Equal(t, "inner", must.Get(s.read("sub/a.txt")))
	testenv.Refused(t, errOf(s.read("a.txt")), sinksafe.CodeTooLarge)
	testenv.Refused(t, errOf(fs.ReadFile(s.FS(s.ctx, s.g, s.dir), "a.txt")), sinksafe.CodeTooLarge)
	testenv.Refused(t, s.write("a.txt", "123456"), sinksafe.CodeTooLarge)
	assert.Len(t, must.Get(s.ReadDir(s.ctx, s.g, s.path("sub"))), 2)
	testenv.Refused(t, errOf(s.ReadDir(s.ctx, s.g, s.path("."))), sinksafe.CodeTooLarge)

	for _, row := range []struct {
		name           string
		offset, length int64
		want           string
	}{
		{"the start", 0, 5, "01234"},
		{"over the end", 8, 5, "89"},
		{"far past the end", 1 << 62, 5, ""},
		{"no length", 3, 0, ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			content := must.Get(s.ReadRange(s.ctx, s.g, s.path("a.txt"), row.offset, row.length))
			assert.Equal(t, row.want, string(content))
		})
	}
	testenv.Refused(t, errOf(s.ReadRange(s.ctx, s.g, s.path("a.txt"), 0, 6)), sinksafe.CodeTooLarge)
	testenv.Refused(t, errOf(s.ReadRange(s.ctx, s.g, s.path("a.txt"), -1, 1)), sinksafe.CodeInvalidValue)
}

func TestFilesErrorsHoldNoHostPath(t *testing.T) {
	s := newSite(t)
	before := snapshot(t, s.top)
	for _, row := range []struct {
		name string
		err  error
		code string
	}{
		{"read a directory", errOf(s.read("sub")), sinksafe.CodeFileType},
		{"read what is missing", errOf(s.read(s.host("missing"))), ""},
		{"list a file", errOf(s.ReadDir(s.ctx, s.g, s.path("a.txt"))), sinksafe.CodeFileType},
		{"write in a missing directory", s.write("missing/a.txt", ""), ""},
		{"write a directory", s.write("sub", ""), sinksafe.CodeFileType},
		{"write a directory's name", s.write("new/", ""), sinksafe.CodeFileType},
		{"write a read-only name", s.write(".bashrc", ""), sinksafe.CodePathDenied},
		{"mkdir over a file", s.MkdirAll(s.ctx, s.g, s.path("a.txt")), sinksafe.CodeFileType},
		{"remove a directory that is not empty", s.Remove(s.ctx, s.g, s.path("sub")), ""},
		{"remove the root", s.Remove(s.ctx, s.g, s.path(".")), sinksafe.CodePathDenied},
		{"remove a read-only name", s.Remove(s.ctx, s.g, s.path(".bashrc")), sinksafe.CodePathDenied},
		{"rename to a read-only name", s.rename("a.txt", ".zshrc"), sinksafe.CodePathDenied},
		{"rename a read-only name", s.rename(".bashrc", "rc"), sinksafe.CodePathDenied},
		{"rename a directory that holds a denied name", s.rename("mixed", "other"), sinksafe.CodePathDenied},
		{"rename a directory's file to a denied name", s.rename("sub", "moved"), sinksafe.CodePathDenied},
		{"rename the root", s.rename(".", "other"), sinksafe.CodePathDenied},
		{"rename a symlink", s.rename("link.txt", "other"), sinksafe.CodeFileType},
		{"rename a file to a directory", s.rename("a.txt", "sub"), sinksafe.CodeFileType},
		{"rename a directory to a file", s.rename("sub", "a.txt"), sinksafe.CodeFileType},
		{"rename a directory into itself", s.rename("sub", "sub/empty/x"), ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			require.Error(t, row.err)
			assert.Equal(t, row.code, sinksafe.Code(row.err), row.err)
			assert.NotContains(t, row.err.Error(), s.top)
			assert.NotContains(t, row.err.Error(), ".env")
		})
	}
	assert.Equal(t, before, snapshot(t, s.top))
}

func TestFilesRename(t *testing.T) {
	s := newSite(t)
	require.NoError(t, s.rename("sub", "renamed"))
	require.NoError(t, s.Rename(s.ctx, s.g, s.path("renamed/a.txt"), s.path("a.txt"), sink.WithReplace()))
	assert.Equal(t, "inner", must.Get(s.read("a.txt")))

	other := allowlist.MustDir(filepath.Join(s.top, "site-old"))
	both := capability.New(s.AllowRead(s.dir), s.AllowWrite(s.dir), s.AllowWrite(other))
	testenv.Refused(t, s.Rename(s.ctx, both, s.path("a.txt"), must.Get(other.Check("b.txt"))), sinksafe.CodeOutsideRoot)
}

// fileOperations has each way in which the sink takes a Path.
var fileOperations = []struct {
	name string
	do   func(*site, allowlist.Path) error
}{
	{"ReadFile", func(s *site, p allowlist.Path) error { return errOf(s.ReadFile(s.ctx, s.g, p)) }},
	{"ReadRange", func(s *site, p allowlist.Path) error { return errOf(s.ReadRange(s.ctx, s.g, p, 0, 1)) }},
	{"Stat", func(s *site, p allowlist.Path) error { return errOf(s.Stat(s.ctx, s.g, p)) }},
	{"ReadDir", func(s *site, p allowlist.Path) error { return errOf(s.ReadDir(s.ctx, s.g, p)) }},
	{"Walk", func(s *site, p allowlist.Path) error { return s.Walk(s.ctx, s.g, p, visitNothing) }},
	{"WriteFile", func(s *site, p allowlist.Path) error { return s.WriteFile(s.ctx, s.g, p, nil) }},
	{"ReadWith", func(s *site, p allowlist.Path) error {
		return s.ReadWith(s.ctx, s.g, p, func(*io.SectionReader) error { return nil })
	}},
	{"WriteFileAll", func(s *site, p allowlist.Path) error { return s.WriteFileAll(s.ctx, s.g, p, nil) }},
	{"EditFile", func(s *site, p allowlist.Path) error { return s.EditFile(s.ctx, s.g, p, appendMark) }},
	{"MkdirAll", func(s *site, p allowlist.Path) error { return s.MkdirAll(s.ctx, s.g, p) }},
	{"Remove", func(s *site, p allowlist.Path) error { return s.Remove(s.ctx, s.g, p) }},
	{"Rename from", func(s *site, p allowlist.Path) error { return s.Rename(s.ctx, s.g, p, s.path("new")) }},
	{"Rename to", func(s *site, p allowlist.Path) error { return s.Rename(s.ctx, s.g, s.path("a.txt"), p) }},
}

func visitNothing(p allowlist.Path, _ fs.DirEntry) error { return fmt.Errorf("visited %s", p) }

func TestFilesRefuseWhatChangedAfterTheCheck(t *testing.T) {
	const fifo = ""
	for _, row := range []struct{ name, replaced, symlinkTo string }{
		{"file to outside", "sub/a.txt", "../../site-old/a.txt"},
		{"file to denied", "sub/a.txt", "../private/a.txt"},
		{"file to nowhere", "sub/a.txt", "../private/new"},
		{"file to FIFO", "sub/a.txt", fifo},
		{"directory to outside", "sub", "../site-old"},
		{"directory to denied", "sub", "private"},
		{"directory to FIFO", "sub", fifo},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newSite(t)
			p := s.path("sub/a.txt")
			if row.symlinkTo == fifo {
				require.NoError(t, os.RemoveAll(s.host(row.replaced)))
				require.NoError(t, syscall.Mkfifo(s.host(row.replaced), 0o600))
			} else {
				relink(t, s.host(row.replaced), row.symlinkTo)
			}

			for _, operation := range fileOperations {
				testenv.Refused(t, operation.do(s, p), sinksafe.CodePathChanged, operation.name)
			}
			assert.Equal(t, map[string]string{"a.txt": "hidden"}, snapshot(t, s.host("private")))
			assert.Equal(t, map[string]string{"a.txt": "outside"}, snapshot(t, s.host("../site-old")))
		})
	}
}

func TestFilesRefuseAPathOfAnotherDir(t *testing.T) {
	s := newSite(t)
	sameRoot := allowlist.MustDir(s.dir.Root())
	p := must.Get(sameRoot.Check("private/a.txt"))
	before := snapshot(t, s.top)
	for _, operation := range fileOperations {
		t.Run(operation.name, func(t *testing.T) {
			testenv.Refused(t, operation.do(s, p), sinksafe.CodeNotGranted)
		})
	}
	assert.Equal(t, before, snapshot(t, s.top))
}

// meanwhile repeats a change until the function that it returns is called.
func meanwhile(change func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() {
		for ctx.Err() == nil {
			change()
		}
	})
	return func() { cancel(); wg.Wait() }
}

func TestFilesNeverReadThroughASwappedSymlink(t *testing.T) {
	s := newSite(t)
	p := s.path("sub/a.txt")
	defer meanwhile(func() {
		for _, move := range [][2]string{{"sub", "aside"}, {"sneak", "sub"}, {"sub", "sneak"}, {"aside", "sub"}} {
			assert.NoError(t, syscall.Rename(s.host(move[0]), s.host(move[1])))
		}
	})()
	for range 5000 {
		data, _ := s.ReadFile(s.ctx, s.g, p)
		require.Contains(t, []string{"", "inner"}, string(data))
	}
}

func TestFilesWriteIsAtomic(t *testing.T) {
	s := newSite(t)
	p, fill := s.path("a.txt"), byte(0)
	write := func() { fill++; assert.NoError(t, s.WriteFile(s.ctx, s.g, p, bytes.Repeat([]byte{fill}, 1<<16))) }
	write()
	defer meanwhile(write)()
	for range 500 {
		data, err := s.ReadFile(s.ctx, s.g, p)
		require.NoError(t, err)
		require.Equal(t, 1<<16, bytes.Count(data, data[:1]))
	}
}

func TestFilesPermissions(t *testing.T) {
	s := newSite(t)
	mode := func(name string) fs.FileMode { return must.Get(os.Stat(s.host(name))).Mode().Perm() }
	require.NoError(t, os.Chmod(s.host("a.txt"), 0o766))
	require.NoError(t, s.write("a.txt", "x"))
	require.NoError(t, s.write("new", "x"))
	assert.Equal(t, []fs.FileMode{0o766, 0o600}, []fs.FileMode{mode("a.txt"), mode("new")})
	require.NoError(t, os.Chmod(s.host("a.txt"), 0o444))
	assert.ErrorIs(t, s.write("a.txt", "y"), fs.ErrPermission)
}

func TestFilesListingsHideWhatIsDenied(t *testing.T) {
	s := newSite(t)
	require.NoError(t, syscall.Mkfifo(s.host("fifo"), 0o600))
	var names []string
	for _, e := range must.Get(s.ReadDir(s.ctx, s.g, s.path("."))) {
		names = append(names, e.Name())
	}
	assert.Equal(t, []string{".bashrc", "a.txt", "link.txt", "mixed", "sub"}, names)

	at := func(name string, err error) func(string) error {
		return func(found string) error { return map[string]error{name: err}[found] }
	}
	assert.Equal(t, append(names, "sub/a.txt", "sub/empty"), must.Get(s.walk(at("", nil))))
	assert.Equal(t, names, must.Get(s.walk(at("sub", fs.SkipDir))))
	assert.Equal(t, names[:2], must.Get(s.walk(at("a.txt", fs.SkipAll))))

	seen, err := s.walk(func(string) error { s.g.Revoke(); return nil })
	testenv.Refused(t, err, sinksafe.CodeRevoked)
	assert.Len(t, seen, 1)
}

func TestFilesView(t *testing.T) {
	s := newSite(t)
	view := s.FS(s.ctx, s.g, s.dir)
	require.NoError(t, fstest.TestFS(view, "a.txt", "sub/a.txt", "sub/empty"))
	for name, code := range map[string]string{"private/a.txt": sinksafe.CodePathDenied, "out/a.txt": sinksafe.CodeOutsideRoot} {
		testenv.Refused(t, errOf(fs.ReadFile(view, name)), code)
	}

	file := must.Get(view.Open("a.txt"))
	defer file.Close()
	s.g.Revoke()
	testenv.Refused(t, errOf(io.ReadAll(file)), sinksafe.CodeRevoked)
}

func TestAViewCanBeCopiedWithItsSymlinks(t *testing.T) {
	dir, files := allowlist.MustDir(testenv.Tree(t, map[string]string{"a/file": "tea", "b/link": "-> $T/a/file", "b/out": "-> /"})), sink.NewFiles()
	copied := t.TempDir()
	require.NoError(t, os.CopyFS(copied, files.FS(t.Context(), capability.New(files.AllowRead(dir)), dir)))
	assert.Equal(t, "../a/file", must.Get(os.Readlink(copied+"/b/link")))
	assert.Len(t, must.Get(os.ReadDir(copied+"/b")), 1)
}

func TestTheModeOfNewFiles(t *testing.T) {
	for _, row := range []struct {
		name  string
		files *sink.Files
		want  fs.FileMode
	}{
		{"the default", sink.NewFiles(), 0o600},
		{"WithFileMode", sink.NewFiles(sink.WithFileMode(0o400)), 0o400},
	} {
		t.Run(row.name, func(t *testing.T) {
			dir := allowlist.MustDir(t.TempDir())
			grant := capability.New(row.files.AllowWrite(dir))
			require.NoError(t, row.files.WriteFile(t.Context(), grant, must.Get(dir.Check("a")), nil))
			assert.Equal(t, row.want, must.Get(os.Stat(dir.Root()+"/a")).Mode())
		})
	}
}
