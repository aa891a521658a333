package toolkit_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func TestEditFile(t *testing.T) {
	wide := func(text string) string { return inUTF16(text, unicode.LittleEndian, unicode.UseBOM) }
	for _, test := range []struct{ name, file, old, new, want string }{
		{"a word", "a b c\n", "b", "x", "a x c\n"},
		{"a deletion", "a\nb\nc\n", "b\n", "", "a\nc\n"},
		{"no final newline", "a\nb", "b", "b\nc", "a\nb\nc"},
		{"an empty file", "", "", "a\n", "a\n"},
		{"LF for CRLF", "a\r\nb\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\n"},
		{"CRLF as it is shown", "a\r\nb\r\n", "a\r\nb", "x\r\ny", "x\r\ny\r\n"},
		{"a line up to its LF", "a\r\nb\r\n", "a\r", "x", "x\r\nb\r\n"},
		{"a line added to CRLF", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"CRLF for LF", "a\nb\n", "a\r\nb", "x\r\ny\r\nz", "x\ny\nz\n"},
		{"mixed endings", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nB\nC\nD", "A\r\nB\nC\r\nD\n"},
		{"lines added among mixed endings", "a\r\nb\nc\r\n", "a\nb\nc", "a\nx\nb\nc\ny", "a\r\nx\nb\nc\r\ny\r\n"},
		{"a BOM", "\ufeffa\n", "a", "b", "\ufeffb\n"},
		{"UTF-16", wide("a\r\n茶\r\n"), "a\n茶", "a\n😀\nb", wide("a\r\n😀\r\nb\r\n")},
		{"Latin-1 as it is shown", "caf\xe9 = 1\n", `caf\x{E9} = 1`, `caf\x{E9} = 2`, "caf\xe9 = 2\n"},
		{"a stray byte mended", "caf\xe9\n", `\x{E9}`, "é", "café\n"},
		{"what an escape also holds", "\xe9 E9", "E9", "x", "\xe9 x"},
		{"characters that start alike", "é茶", "é茶", "è茄", "è茄"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t, map[string]string{"f": test.file})
			require.NoError(t, os.Chmod(filepath.Join(p.top, "f"), 0o751))
			p.content("edit_file", "path", "f", "old", test.old, "new", test.new)
			assert.Equal(t, test.want, p.onDisk("f"))
			assert.Equal(t, fs.FileMode(0o751), must.Get(os.Stat(filepath.Join(p.top, "f"))).Mode())
		})
	}
}

func TestARefusedEditSaysWhyAndChangesNothing(t *testing.T) {
	for _, test := range []struct{ name, file, old, new, want string }{
		{"several matches", "x\ny\nx\nx x\n", "x", "z", "old matches 4 times, at lines 1, 3, 4; give more of the text around the one that you mean, or set replace_all"},
		{"matches that overlap", "}\n}\n}\n", "}\n}", "}", "matches 2 times"},
		{"no match", "a\n", "b", "c", `"f" was not edited: old was not found; read the file again`},
		{"spaces for tabs", "x\nif a {\n\tb()\n}\n", "if a {\n    b()", "c", "at line 2 differs from it only in whitespace; copy it exactly:\nif a {\n\tb()"},
		{"line numbers", "a\nb\n", "1\ta\n2\tb", "c", "leave out the line numbers"},
		{"an edit that was made", "x\nnew\n", "old", "new", "new is at line 2"},
		{"a later line that differs", "x\nfirst\nb\n", "first\nc", "d", "it starts as line 2 does"},
		{"an empty old", "a", "", "b", "old is empty"},
		{"no difference", "a\r\n", "a\r\n", "a\n", "nothing to change"},
		{"a binary file", "a\x00\x01", "a", "b", "binary"},
		{"broken UTF-16", "\xff\xfea\x00\x00\xd8", "a", "b", "not valid UTF-16"},
		{"UTF-8 into Latin-1", "caf\xe9 x", "x", "é", "only ASCII"},
		{"a copy of a stand-in", "caf\xe9 x", "x", `caf\x{E9}`, "stand-ins"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t, map[string]string{"f": test.file})
			assert.Contains(t, p.refusal("edit_file", "path", "f", "old", test.old, "new", test.new), test.want)
			assert.Equal(t, test.file, p.onDisk("f"))
		})
	}
}

func TestReplacingAllIsWhatReplaceAllDoes(t *testing.T) {
	p := newProject(t, nil)
	text := func(fewest int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.SampledFrom([]rune("ab\n\n茶")), fewest, 8, -1)
	}
	rapid.Check(t, func(r *rapid.T) {
		old := text(1).Draw(r, "old")
		replacement := text(0).Filter(func(s string) bool { return s != old }).Draw(r, "new")
		file := strings.Join(rapid.SliceOfN(text(0), 2, 4).Draw(r, "between"), old) + "\n"
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "ending")
		testenv.Grow(t, p.top, map[string]string{"f": strings.ReplaceAll(file, "\n", ending)})
		p.content("edit_file", "path", "f", "old", old, "new", replacement, "replace_all", true)
		require.Equal(r, strings.ReplaceAll(strings.ReplaceAll(file, old, replacement), "\n", ending), p.onDisk("f"))
	})
}

func TestAnEditThatWouldBeHugeIsRefused(t *testing.T) {
	p := newProject(t, map[string]string{"f": strings.Repeat("a", 90_000) + strings.Repeat("b", 100_001)})
	assert.Equal(t, sinksafe.CodeTooLarge, p.call("edit_file", "path", "f", "old", "a", "new", strings.Repeat("x", 1000), "replace_all", true).Code)
	assert.Equal(t, sinksafe.CodeTooLarge, p.call("edit_file", "path", "f", "old", "b", "new", "x", "replace_all", true).Code)
}

func numberedLines(word string, from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "%s %d;\n", word, i)
	}
	return text.String()
}

func (p project) finishLine(name string, i int) {
	result := p.call("edit_file", "path", name, "old", numberedLines("todo", i, i+1), "new", numberedLines("done", i, i+1))
	assert.False(p.t, result.IsError, result.Content)
}

func TestEditsAtOnceLoseNothing(t *testing.T) {
	p := newProject(t, map[string]string{"src/f": numberedLines("todo", 0, 20), "alias": "-> src/f"})
	other := projectOf(t, allowlist.MustDir(p.top), nil)
	inner := projectOf(t, allowlist.MustDir(filepath.Join(p.top, "src")), nil)
	var edits sync.WaitGroup
	for i := 0; i < 20; i += 4 {
		edits.Go(func() { p.finishLine("src/f", i) })
		edits.Go(func() { p.finishLine("alias", i+1) })
		edits.Go(func() { other.finishLine("src/f", i+2) })
		edits.Go(func() { inner.finishLine("f", i+3) })
	}
	edits.Wait()
	assert.Equal(t, numberedLines("done", 0, 20), p.onDisk("src/f"))
}

func TestEditsAtOnceDoNotUndoAWrite(t *testing.T) {
	p := newProject(t, map[string]string{"f": numberedLines("todo", 0, 20)})
	other := projectOf(t, allowlist.MustDir(p.top), nil)
	var calls sync.WaitGroup
	for i := range 20 {
		calls.Go(func() { p.finishLine("f", i) })
		if i == 10 {
			calls.Go(func() { other.call("write_file", "path", "f", "content", "written\n"+numberedLines("todo", 0, 20)) })
		}
	}
	calls.Wait()
	assert.Contains(t, p.onDisk("f"), "written\n")
}

func TestEditsAtOnceFromTwoProcessesLoseNothing(t *testing.T) {
	const half, variable = 60, "SINKSAFE_TEST_EDIT_IN"
	if top := os.Getenv(variable); top != "" {
		p := projectOf(t, allowlist.MustDir(top), nil)
		fmt.Println("ready")
		for i := range half {
			p.finishLine("f", i)
		}
		return
	}
	p := newProject(t, map[string]string{"f": numberedLines("todo", 0, 2*half)})
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+p.top)
	stdout := must.Get(child.StdoutPipe())
	require.NoError(t, child.Start())
	must.Get(stdout.Read(make([]byte, 1)))
	for i := range half {
		p.finishLine("f", half+i)
	}
	require.NoError(t, child.Wait())
	assert.Equal(t, numberedLines("done", 0, 2*half), p.onDisk("f"))
}

func TestWriteFileMakesItsDirectories(t *testing.T) {
	for _, test := range []struct {
		name            string
		opts            []toolkit.Option
		file, directory fs.FileMode
	}{
		{"by default", nil, 0o644, 0o755},
		{"with a mode", []toolkit.Option{toolkit.WithFilesOptions(sink.WithFileMode(0o600))}, 0o600, 0o700},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := projectOf(t, allowlist.MustDir(t.TempDir()), test.opts)
			modeOf := func(name string) fs.FileMode { return must.Get(os.Stat(filepath.Join(p.top, name))).Mode().Perm() }
			require.NoError(t, os.Mkdir(filepath.Join(p.top, "probe"), 0o777))
			afterUmask := modeOf("probe")

			p.content("write_file", "path", "a/b/c.txt", "content", "x\r\n")
			assert.Equal(t, "x\r\n", p.onDisk("a/b/c.txt"))
			assert.Equal(t, test.file&afterUmask, modeOf("a/b/c.txt"))
			assert.Equal(t, test.directory&afterUmask, modeOf("a/b"))
		})
	}
}

func TestARefusedWriteLeavesNoDirectory(t *testing.T) {
	p := projectOf(t, allowlist.MustDir(t.TempDir()), []toolkit.Option{toolkit.WithFilesOptions(sink.WithMaxFileBytes(3))})
	for name, content := range map[string]string{"a/large": "1234", "a/.env": "", "a/b/": "", ".github/workflows/ci.yml": ""} {
		p.refusal("write_file", "path", name, "content", content)
	}
	assert.Empty(t, must.Get(os.ReadDir(p.top)))
}

// asking returns the project under a gate that declines each call, and where that keeps the preview.
func (p project) asking(opts ...gate.Option) (project, *string) {
	var preview string
	decline := func(_ context.Context, q gate.Question) (bool, error) {
		preview = q.Preview
		return false, nil
	}
	p.session = newSessionUnder(p.t, gate.Confirm("*"), p.tools, append(opts, gate.WithApprover(decline))...)
	return p, &preview
}

func TestThePreviewOfAChange(t *testing.T) {
	const header = "--- a/f\n+++ b/f\n"
	for _, test := range []struct {
		name, file, tool string
		arguments        []any
		want             string
	}{
		{"an edit", "a\nb\n", "edit_file", []any{"old", "b", "new", "c"}, header + "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"},
		{"an edit of CRLF", "a\r\n", "edit_file", []any{"old", "a", "new", "c"}, "The lines end in CRLF.\n" + header + "@@ -1 +1 @@\n-a\n+c\n"},
		{"by a symlink", "a\n", "write_file", []any{"path", "alias", "content", "c\n"}, header + "@@ -1 +1 @@\n-a\n+c\n"},
		{"a new file", "", "write_file", []any{"path", "d/g", "content", "a\n"}, "This makes a new file.\n--- /dev/null\n+++ b/d/g\n@@ -0,0 +1 @@\n+a\n"},
		{"a new empty file", "", "write_file", []any{"path", "g", "content", ""}, "This makes a new file.\nIt will be empty.\n"},
		{"the same content", "a\n", "write_file", []any{"content", "a\n"}, "The content does not change.\n"},
		{"other line endings", "a\r\n", "write_file", []any{"content", "a\n"}, "The line endings change from CRLF to LF.\n"},
		{"mixed line endings", "a\r\nb\n", "write_file", []any{"content", "a\nb\n"}, "The line endings change from a mix of LF and CRLF to LF.\n" + header + "@@ -1,2 +1,2 @@\n-a\\u{D}\n+a\n b\n"},
		{"a lost BOM", "\ufeffa\n", "write_file", []any{"content", "a\n"}, "The encoding changes from UTF-8 with a BOM to UTF-8.\n"},
		{"a lost final newline", "a\n", "write_file", []any{"content", "a"}, header + "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n"},
		{"a binary file", "\x00\x01\x02", "write_file", []any{"content", "a\n"}, "This replaces a binary file of 3 bytes.\n" + header + "@@ -0,0 +1 @@\n+a\n"},
		{"text that passes for UTF-16", "", "write_file", []any{"content", "a\x00b\x00c\x00\n\x00"}, "The file will be in UTF-16LE.\n" + header + "@@ -0,0 +1 @@\n+abc\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p, preview := newProject(t, map[string]string{"f": test.file, "alias": "-> f"}).asking()
			assert.Equal(t, sinksafe.CodeNotApproved, p.call(test.tool, append([]any{"path", "f"}, test.arguments...)...).Code)
			assert.Equal(t, test.want, *preview)
			assert.Equal(t, test.file, p.onDisk("f"))
			assert.NoDirExists(t, filepath.Join(p.top, "d"))
		})
	}
}

func TestThePreviewOfManyChangesToALargeFileShowsOnlyThose(t *testing.T) {
	var file strings.Builder
	for i := range 300 {
		file.WriteString("oldName\n" + numberedLines("line", i*500, (i+1)*500))
	}
	p, preview := newProject(t, map[string]string{"f": file.String()}).asking()
	p.call("edit_file", "path", "f", "old", "oldName", "new", "newName", "replace_all", true)
	assert.Equal(t, 300, strings.Count(*preview, "-oldName\n+newName\n"))
	assert.Zero(t, strings.Count(*preview, "\n-line"))

	p.call("edit_file", "path", "f", "old", "oldName", "new", "newName\nmore", "replace_all", true)
	assert.Equal(t, 300, strings.Count(*preview, "-oldName\n+newName\n+more\n"))
	assert.Zero(t, strings.Count(*preview, "\n-line"))
}

func TestNobodyIsAskedAboutAChangeThatMustFail(t *testing.T) {
	p, preview := newProject(t, map[string]string{"f": "a"}).asking()
	assert.Contains(t, p.refusal("edit_file", "path", "f", "old", "b", "new", "c"), "not found")
	assert.Contains(t, p.refusal("write_file", "path", ".mcp.json", "content", "c"), "not changed")
	p.conv = p.withoutPermit("files.write")
	assert.Equal(t, sinksafe.CodeNotGranted, p.call("write_file", "path", "f", "content", "c").Code)
	assert.Empty(t, *preview)
}

func TestAConversationThatMayOnlyWriteLearnsNoContent(t *testing.T) {
	allowed := newProject(t, map[string]string{"f": "hidden\n"})
	confirmed, preview := allowed.asking()
	for _, p := range []project{confirmed, allowed} {
		p.conv = p.withoutPermit("files.read")
		hit := p.call("edit_file", "path", "f", "old", "hidden", "new", "x")
		miss := p.call("edit_file", "path", "f", "old", "other", "new", "x")
		assert.Equal(t, sinksafe.CodeNotGranted, hit.Code)
		assert.Equal(t, miss.Content, hit.Content)
		p.call("write_file", "path", "f", "content", "new\n")
	}
	assert.Contains(t, *preview, "may not read it")
	assert.Contains(t, *preview, "+new\n")
	assert.NotContains(t, *preview, "hidden")
	assert.Equal(t, "new\n", allowed.onDisk("f"))
}
