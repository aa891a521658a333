package toolkit_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
)

func init() { testenv.Seed() }

// A project is a directory, and a session with its file tools.
type project struct {
	session
	top   string
	tools []gate.Tool
}

func newProject(t *testing.T, entries map[string]string, opts ...gate.Option) project {
	t.Helper()
	top := testenv.Tree(t, entries)
	return projectOf(t, allowlist.MustDir(top), nil, opts...)
}

func projectOf(t *testing.T, dir allowlist.Dir, toolOpts []toolkit.Option, opts ...gate.Option) project {
	t.Helper()
	tools := toolkit.Files(dir, toolOpts...)
	return project{newSession(t, tools, opts...), dir.Root(), tools}
}

// limitedTo returns the same directory with a limit on each result.
func (p project) limitedTo(maxResultBytes int, opts ...gate.Option) project {
	return projectOf(p.t, allowlist.MustDir(p.top), []toolkit.Option{toolkit.WithMaxResultBytes(maxResultBytes)}, opts...)
}

func (p project) onDisk(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join(p.top, name))
	require.NoError(p.t, err)
	return string(content)
}

// refusal returns what the model gets of a call that must fail.
func (p project) refusal(name string, pairs ...any) string {
	p.t.Helper()
	result := p.call(name, pairs...)
	require.True(p.t, result.IsError, result.Content)
	require.NotContains(p.t, result.Content, p.top)
	return result.Content
}

// withoutPermit returns a conversation that lacks the permit for an operation.
func (p project) withoutPermit(op string) gate.Conversation {
	permits := slices.DeleteFunc(gate.Permits(p.tools...), func(permit capability.Permit) bool { return permit.String() == op })
	return p.gate.Begin(gate.Identity{Principal: "alice"}, capability.New(permits...))
}

func TestTheFileToolsExportForEveryProvider(t *testing.T) {
	required := map[string][]string{
		"read_file": {"path"}, "list_dir": nil, "glob": {"pattern"}, "grep": {"pattern"},
		"write_file": {"path", "content"}, "edit_file": {"path", "old", "new"},
	}
	tools := newProject(t, nil).tools
	require.Len(t, tools, len(required))
	for _, tool := range tools {
		t.Run(tool.Name(), func(t *testing.T) {
			for _, provider := range []schema.Provider{schema.OpenAI, schema.Anthropic, schema.Gemini} {
				_, err := tool.Export(provider)
				require.NoError(t, err)
			}
			document, err := tool.Export(schema.Standard)
			require.NoError(t, err)
			var exported struct{ Required []string }
			require.NoError(t, json.Unmarshal(document, &exported))
			assert.ElementsMatch(t, required[tool.Name()], exported.Required)
			assert.Equal(t, tool.Name() != "write_file" && tool.Name() != "edit_file", tool.IsReadOnly())
		})
	}
}

func TestAStrictModelMayWriteNullForWhatIsOptional(t *testing.T) {
	p := newProject(t, map[string]string{"a": "x\n"})
	assert.Equal(t, "x\n", p.content("read_file", "path", "a", "start_line", nil, "end_line", nil, "start_column", nil, "line_numbers", nil))
	assert.Equal(t, "a:1:x\n", p.content("grep", "pattern", "x", "path", nil, "glob", nil, "context", nil))
	assert.Equal(t, "a\n", p.content("list_dir", "path", ""))
}

func TestReadOnlyFileToolsNeedNoPermitToWrite(t *testing.T) {
	tools := toolkit.Files(allowlist.MustDir(t.TempDir()), toolkit.WithReadOnlyFiles(), toolkit.WithPrefix("docs_"))
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name())
	}
	assert.Equal(t, []string{"docs_read_file", "docs_list_dir", "docs_glob", "docs_grep"}, names)
	for _, permit := range gate.Permits(tools...) {
		assert.NotEqual(t, "files.write", permit.String())
	}
}

func TestEachCallOfATurnSeesWhatTheEarlierOnesDid(t *testing.T) {
	for name, opts := range map[string][]allowlist.DirOption{"any name": nil, "only text files": {allowlist.WithAllow("**/*.txt")}} {
		t.Run(name, func(t *testing.T) {
			p := projectOf(t, allowlist.MustDir(t.TempDir(), opts...), nil)
			results := p.gate.CallAll(t.Context(), p.conv, []gate.Call{
				p.callOf("write_file", "path", "new/a.txt", "content", "one\n"),
				p.callOf("edit_file", "path", "new/a.txt", "old", "one", "new", "two"),
				p.callOf("read_file", "path", "new/a.txt"),
				p.callOf("list_dir", "path", "new"),
				p.callOf("glob", "pattern", "*", "path", "new"),
				p.callOf("grep", "pattern", "two", "path", "new"),
				p.callOf("grep", "pattern", "two", "path", "new/a.txt"),
			})
			var contents []string
			for _, result := range results {
				contents = append(contents, result.Content)
			}
			assert.Equal(t, []string{
				`Wrote 4 bytes to "new/a.txt".`, `Edited "new/a.txt" at line 1.`, "two\n", "a.txt\n", "new/a.txt\n", "new/a.txt:1:two\n", "new/a.txt:1:two\n",
			}, contents)
		})
	}
}

func TestAResumedEditIsMadeToTheFileAsItIsThen(t *testing.T) {
	p := newProject(t, map[string]string{"a": "one\n"})
	p.session = newSessionUnder(t, gate.Confirm("*"), p.tools, gate.WithSuspension())
	pending := p.call("edit_file", "path", "a", "old", "one", "new", "two").Pending
	require.NotNil(t, pending)
	testenv.Grow(t, p.top, map[string]string{"a": "zero\none\n"})

	assert.Equal(t, `Edited "a" at line 2.`, p.gate.Resume(t.Context(), p.conv, *pending, true).Content)
	assert.Equal(t, "zero\ntwo\n", p.onDisk("a"))
}

func TestFileErrorsSayWhatToDoNext(t *testing.T) {
	p := newProject(t, map[string]string{"src/a.go": "a\nb\n", ".github/workflows/ci.yml": "x", "image": "\x89PNG\x00\x00\x01"})
	for _, test := range []struct {
		name, tool string
		arguments  []any
		want       string
	}{
		{"reading what is missing", "read_file", []any{"path", filepath.Join(p.top, "src/b.go")}, `"src/b.go" does not exist; find its name with glob or list_dir`},
		{"editing what is missing", "edit_file", []any{"path", "no/b.go", "old", "a", "new", "b"}, `"no/b.go" does not exist`},
		{"listing what is missing", "list_dir", []any{"path", "lib"}, `"lib" does not exist`},
		{"searching what is missing", "grep", []any{"pattern", "a", "path", "lib"}, `"lib" does not exist`},
		{"a glob in what is missing", "glob", []any{"pattern", "*", "path", "lib"}, `"lib" does not exist`},
		{"reading a directory", "read_file", []any{"path", "src"}, "is a folder; list it instead"},
		{"listing a file", "list_dir", []any{"path", "src/a.go"}, "is not a folder"},
		{"writing a directory", "write_file", []any{"path", "src", "content", ""}, "is a folder"},
		{"writing below a file", "write_file", []any{"path", "src/a.go/b", "content", ""}, "is not a folder"},
		{"editing a workflow", "edit_file", []any{"path", ".github/workflows/ci.yml", "old", "x", "new", "y"}, "can be read but not changed"},
		{"leaving the directory", "list_dir", []any{"path", ".."}, "leads outside"},
		{"a line past the end", "read_file", []any{"path", "src/a.go", "start_line", 3}, "last line is 2"},
		{"a range that runs backwards", "read_file", []any{"path", "src/a.go", "start_line", 2, "end_line", 1}, "not a count"},
		{"a bad expression", "grep", []any{"pattern", "f("}, "missing closing )"},
		{"a huge expression", "grep", []any{"pattern", "a{1000}b{1000}c{1000}"}, "too large"},
		{"an expression of two lines", "grep", []any{"pattern", "a\nb"}, "search for one line"},
		{"searching a binary file", "grep", []any{"pattern", "PNG", "path", "image"}, "is a binary file"},
		{"a bad glob", "glob", []any{"pattern", "[a"}, "not closed"},
		{"a glob that climbs", "glob", []any{"pattern", "../*"}, "give the folder to search as path"},
		{"a negated glob", "grep", []any{"pattern", "a", "glob", "!*.go"}, "cannot be negated"},
		{"a glob of too many ways", "glob", []any{"pattern", "{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}x"}, "too many alternatives"},
	} {
		t.Run(test.name, func(t *testing.T) { assert.Contains(t, p.refusal(test.tool, test.arguments...), test.want) })
	}
	assert.ErrorIs(t, p.call("read_file", "path", "b.go").Err, fs.ErrNotExist)
	assert.Equal(t, sinksafe.CodePathDenied, p.call("list_dir", "path", ".git").Code)
}
