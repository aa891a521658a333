package toolkit_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func jailedPython(t *testing.T, opts ...sandbox.Option) sandbox.Interpreter {
	t.Helper()
	python, err := sandbox.NewInterpreter("python3", opts...)
	if err != nil {
		testenv.Missing(t, "no Python in a jail: %v", err)
	}
	return python
}

func TestScriptResults(t *testing.T) {
	inputs := toolkit.WithScriptInputs(sink.File{Name: "in.csv", Data: []byte("1,2")})
	tools := toolkit.Code(jailedPython(t), inputs, toolkit.WithMaxResultBytes(2000))
	assert.Contains(t, tools[0].Description(), "512 MiB of memory and 64 MiB of files. The directory holds in.csv.")
	s := newSession(t, tools, redacting)
	for _, test := range []struct{ name, source, want string }{
		{"an input", "print(open('in.csv').read())", `^exit code 0\nstdout:\n1,2$`},
		{"an exit code", "raise SystemExit(3)", `^exit code 3$`},
		{"its directory", "import os; print(os.getcwd(), os.path.abspath('a'))", `stdout:\n\. a$`},
		{"a text file", "open('a.txt', 'w').write('hi\\n')", `^exit code 0\nfile "a.txt", 3 bytes:\nhi$`},
		{"a binary file", "open('a.png', 'wb').write(b'\\x89PNG')", `file "a.png", 4 bytes: binary$`},
		{"a long file", "open('a', 'w').write('x' * 9000); open('b', 'w').write('y')", `9000 bytes: too long .*\nfile "b", 1 bytes:\ny$`},
		{"a name with a line break", "open('a\\nexit code 1', 'w')", `file "a\\nexit code 1", 0 bytes$`},
		{"many files and much output", "for i in range(500): open(str(i), 'w').write('x'); print(i, 'x' * 9)", `(?s)\n499 x+\nfile "0".*\[cut: \d+ more files`},
		{"a secret in a file", `open('a.json', 'w').write(r'{"p\u0061ssword":"` + plainPassword + `"}')`, `REDACTED:password`},
	} {
		t.Run(test.name, func(t *testing.T) {
			content := s.content("run_code", "source", test.source)
			assert.Regexp(t, test.want, content)
			assert.LessOrEqual(t, len(content), 2000)
		})
	}
}

func TestTheApplicationGetsAScriptsFiles(t *testing.T) {
	result := newSession(t, toolkit.Code(jailedPython(t))).call("run_code", "source", "open('a.png', 'wb').write(b'\\x89PNG')")
	require.IsType(t, toolkit.Output{}, result.Value)
	assert.Equal(t, []sink.File{{Name: "a.png", Data: []byte("\x89PNG")}}, result.Value.(toolkit.Output).Files)
}

func TestATracebackHasNoPathOfTheHost(t *testing.T) {
	temp := filepath.Join(t.TempDir(), "link (1)")
	require.NoError(t, os.Symlink(os.TempDir(), temp))
	t.Setenv("TMPDIR", temp)
	content := newSession(t, toolkit.Code(jailedPython(t))).content("run_code", "source", "import json\njson.loads('{')")
	assert.Regexp(t, `(?s)^exit code 1\nstderr:\nTraceback.*File "\.script", line 2.*File "<installed>/python.*JSONDecodeError`, content)
	assert.NotContains(t, content, `"/`)
}

func TestAScriptPastALimitIsToldWhich(t *testing.T) {
	tools := toolkit.Code(jailedPython(t, sandbox.WithMaxCPU(time.Second)))
	result := newSession(t, tools).call("run_code", "source", "print('started', flush=True)\nwhile True: pass")
	assert.Equal(t, sinksafe.CodeTooLarge, result.Code)
	assert.Regexp(t, `processor time.*\nstdout:\nstarted$`, result.Content)
}

func TestAPersonReadsAScriptAsItWasWritten(t *testing.T) {
	const source = "if 1 < 2:\n\tprint(\"a\\n\")\n"
	assert.Equal(t, source, questionAbout(t, toolkit.Code(jailedPython(t)), "source", source).Preview)
}

func TestTheToolsCombineAndSuitEveryProvider(t *testing.T) {
	tools := slices.Concat(
		toolkit.Commands(commandsOver(t, nil)),
		toolkit.Fetch(allowlist.MustHosts("https://a.example")),
		toolkit.Query(sink.NewSQL(nil), allowlist.MustTables(sqlite.Dialect(), shownTable)),
		toolkit.Code(jailedPython(t)),
	)
	s := newSession(t, tools)
	var readOnly []string
	for _, tool := range s.gate.Tools(s.conv) {
		assert.LessOrEqual(t, len(tool.Description()), 1024)
		for _, provider := range []schema.Provider{schema.Standard, schema.OpenAI, schema.Anthropic, schema.Gemini} {
			_, err := tool.Export(provider)
			assert.NoError(t, err, tool.Name())
		}
		if tool.IsReadOnly() {
			readOnly = append(readOnly, tool.Name())
		}
	}
	assert.Equal(t, []string{"run_query", "describe_tables", "run_code"}, readOnly)
	assert.Len(t, gate.Permits(tools...), len(tools)+4, "one to call each tool, and one for each sink")
	assert.Contains(t, s.content("describe_tables", "search", nil, "offset", nil), "shown(", "strict modes write null for an optional key")

	s.conv = s.gate.Begin(gate.Identity{Principal: "alice"}, capability.New(tools[0].AllowCall()))
	assert.Equal(t, sinksafe.CodeNotGranted, s.call("run_command", "command", "ls").Code)
}

func TestCodeInAWorkspaceIsNotReadOnly(t *testing.T) {
	project := testenv.Tree(t, map[string]string{"broken.py": "1/0\n"})
	workspace, err := sandbox.NewWorkspace(t.Context(), allowlist.MustDir(project))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, workspace.Close()) })
	tools := toolkit.Code(jailedPython(t, sandbox.WithWorkspace(workspace)))
	assert.False(t, tools[0].IsReadOnly())
	assert.NotContains(t, tools[0].Description(), "nothing lasts")

	s := newSession(t, tools, redacting)
	assert.Equal(t, sinksafe.CodeSensitive, s.call("run_code", "source", "open('a', 'w').write('[REDACTED:password]')").Code)
	traceback := s.content("run_code", "source", "import broken")
	assert.Contains(t, traceback, `File "broken.py", line 1`)
	assert.NotContains(t, traceback, `"/`)
}
