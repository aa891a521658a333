package toolkit_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
	"github.com/sinksafe/sinksafe/sink"
)

// commandsOver returns a policy for a new directory of the files.
func commandsOver(t *testing.T, files map[string]string) allowlist.Commands {
	t.Helper()
	programs := append(allowlist.ReadOnlyPrograms(),
		allowlist.Program{Name: "seq", Rest: allowlist.NumberArg()},
		allowlist.Program{Name: "sleep", Rest: allowlist.NumberArg()},
		allowlist.Program{Name: "mkdir", Rest: allowlist.PathArg()},
		allowlist.Program{Name: "/nowhere/absent"},
	)
	return allowlist.MustCommands(allowlist.MustDir(testenv.Tree(t, files)), programs)
}

func TestCommandResults(t *testing.T) {
	commands := commandsOver(t, map[string]string{"a.txt": "one\ntwo", "latin1.txt": "caf\xe9\n"})
	s := newSession(t, toolkit.Commands(commands))
	for _, test := range []struct{ name, line, want, code string }{
		{name: "output", line: "cat a.txt", want: "exit code 0\nstdout:\none\ntwo"},
		{name: "no match", line: "grep three a.txt", want: "exit code 1"},
		{name: "a failure", line: "cat a.txt b.txt", want: "exit code 1\nstdout:\none\ntwo\nstderr:\ncat: b.txt: No such file or directory"},
		{name: "bytes that are not UTF-8", line: "cat latin1.txt", want: "exit code 0\nstdout:\ncaf\\x{E9}"},
		{name: "an unlisted program", line: "touch b.txt", code: sinksafe.CodeNotListed},
		{name: "a name outside", line: "cat ../a.txt", code: sinksafe.CodeOutsideRoot},
		{name: "a program that is not installed", line: "/nowhere/absent", code: sinksafe.CodeToolFailed},
	} {
		t.Run(test.name, func(t *testing.T) {
			result := s.call("run_command", "command", test.line)
			assert.Equal(t, test.code, result.Code, result.Content)
			assert.NotContains(t, result.Content, commands.Dir().Root())
			if test.code == "" {
				assert.Equal(t, test.want, result.Content)
			}
		})
	}
}

func TestACommandSeesWhatItsTurnHasDone(t *testing.T) {
	commands := commandsOver(t, map[string]string{"b.txt": "b\n"})
	s := newSession(t, slices.Concat(toolkit.Files(commands.Dir()), toolkit.Commands(commands)))
	results := s.gate.CallAll(t.Context(), s.conv, []gate.Call{
		s.callOf("write_file", "path", "a.go", "content", "var x int\n"),
		s.callOf("run_command", "command", "grep x *.go"),
		s.callOf("run_command", "command", "mkdir d"),
		s.callOf("run_command", "command", "ls -a d"),
		s.callOf("run_command", "command", "mkdir e && diff d b.txt"),
	})
	assert.Equal(t, "exit code 0\nstdout:\nvar x int", results[1].Content)
	assert.Equal(t, "exit code 0\nstdout:\n.\n..", results[3].Content)
	assert.Equal(t, sinksafe.CodeFileType, results[4].Code, "d has become a directory")
	assert.NoDirExists(t, commands.Dir().Root()+"/e")
}

func TestLongOutputKeepsItsStartAndItsEnd(t *testing.T) {
	commands := commandsOver(t, map[string]string{"wide.txt": "(" + strings.Repeat("日\xff", 5000) + ")"})
	for _, test := range []struct {
		name, line string
		want       []string
	}{
		{"more than the sink keeps by default", "seq 300000", []string{"stdout:\n1\n2\n", "\n[cut: ", "\n299999\n300000"}},
		{"with an error", "seq 5000 && cat absent", []string{"exit code 1", "\n5000\nstderr:\ncat: absent"}},
		{"both streams", "seq 5000 && cat" + strings.Repeat(" absent", 200) + " last", []string{"\n5000\nstderr:\n", "cat: last"}},
		{"one line", "cat wide.txt", []string{"(日\\x{FF}", "[cut: ", "日\\x{FF})"}},
	} {
		for _, limit := range []int{1000, 1001, 4096} {
			t.Run(fmt.Sprint(test.name, " in ", limit), func(t *testing.T) {
				content := newSession(t, toolkit.Commands(commands, toolkit.WithMaxResultBytes(limit))).content("run_command", "command", test.line)
				assert.LessOrEqual(t, len(content), limit)
				assert.True(t, utf8.ValidString(content))
				for _, want := range test.want {
					assert.Contains(t, content, want)
				}
			})
		}
	}
}

func TestOutputPastTheSinksLimitIsNotShownAsTheEnd(t *testing.T) {
	tools := toolkit.Commands(commandsOver(t, nil), toolkit.WithSinkOptions(sink.WithMaxOutputBytes(6)))
	content := newSession(t, tools).content("run_command", "command", "seq 9 && cat absent 2>/dev/null")
	assert.Contains(t, content, "stdout:\n1\n2\n3\n[cut: the rest was too long to keep")
}

func TestNoCutOfOutputShowsASecret(t *testing.T) {
	commands := commandsOver(t, nil)
	line := "echo " + strings.Repeat("a ", 150) + "password=" + plainPassword + strings.Repeat(" b", 150)
	for limit := 760; limit < 860; limit += 6 {
		content := newSession(t, toolkit.Commands(commands, toolkit.WithMaxResultBytes(limit)), redacting).
			content("run_command", "command", line+" && "+line)
		assert.NotContains(t, content, plainPassword[:4])
		assert.NotContains(t, content, plainPassword[12:])
		assert.Equal(t, strings.Count(content, "[RED"), strings.Count(content, "[REDACTED:password]"), "a marker is whole or absent")
	}
}

func TestOutputIsWithheldForARejectedSecretInItsCutPart(t *testing.T) {
	redactor := screen.MustRedactor(screen.WithValue("canary", "purple walrus", screen.Reject))
	tools := toolkit.Commands(commandsOver(t, nil), toolkit.WithMaxResultBytes(1000))
	result := newSession(t, tools, gate.WithRedactor(redactor)).call("run_command", "command", "seq 999 && echo purple walrus && seq 999")
	assert.Equal(t, sinksafe.CodeSensitive, result.Code)
	assert.Contains(t, result.Content, "the result is withheld")
}

func TestACommandThatTimesOutShowsItsOutputSoFar(t *testing.T) {
	tools := toolkit.Commands(commandsOver(t, nil), toolkit.WithShellOptions(sink.WithTimeout(time.Second)))
	result := newSession(t, tools).call("run_command", "command", "echo started && sleep 60")
	require.ErrorIs(t, result.Err, context.DeadlineExceeded)
	assert.Equal(t, "the tool failed: it ran out of time and was stopped; do less at a time\nstdout:\nstarted", result.Content)
}

func TestCommandsAreReadOnlyOnlyIfTheyAreSurelySo(t *testing.T) {
	changed := func(name string, change func(*allowlist.Program)) []allowlist.Program {
		programs := allowlist.ReadOnlyPrograms()
		change(&programs[slices.IndexFunc(programs, func(p allowlist.Program) bool { return p.Name == name })])
		return programs
	}
	for _, test := range []struct {
		name     string
		programs []allowlist.Program
		want     bool
	}{
		{"all", allowlist.ReadOnlyPrograms(), true},
		{"some", allowlist.ReadOnlyPrograms()[:3], true},
		{"another program", append(allowlist.ReadOnlyPrograms(), allowlist.Program{Name: "make"}), false},
		{"another flag", changed("sed", func(p *allowlist.Program) { p.Flags += " -i" }), false},
		{"another option", changed("sort", func(p *allowlist.Program) { p.Options["-o"] = allowlist.FileArg() }), false},
		{"another rule", changed("sed", func(p *allowlist.Program) { p.Operands[0] = allowlist.RuleArg(schema.MustPattern(".+")) }), false},
		{"another operand", changed("uniq", func(p *allowlist.Program) { p.MaxRest = 2 }), false},
		{"another name", changed("cat", func(p *allowlist.Program) { p.Name = "tee" }), false},
	} {
		t.Run(test.name, func(t *testing.T) {
			commands := allowlist.MustCommands(allowlist.MustDir(t.TempDir()), test.programs)
			assert.Equal(t, test.want, toolkit.Commands(commands)[0].IsReadOnly())
		})
	}
}

func TestAPersonReadsACommandAsItWasWritten(t *testing.T) {
	const line = `grep -E "a\.b" . && echo '<done>'`
	assert.Equal(t, line, questionAbout(t, toolkit.Commands(commandsOver(t, nil)), "command", line).Preview)
}

func TestAResumedCommandIsScreenedBeforeItsCut(t *testing.T) {
	redactor := screen.MustRedactor(screen.WithValue("canary", "500\n501", screen.Reject))
	tools := toolkit.Commands(commandsOver(t, nil), toolkit.WithMaxResultBytes(1000))
	s := newSessionUnder(t, gate.Confirm("*"), tools, gate.WithSuspension(), gate.WithRedactor(redactor))
	pending := s.call("run_command", "command", "seq 999").Pending
	require.NotNil(t, pending)
	assert.Equal(t, sinksafe.CodeSensitive, s.gate.Resume(t.Context(), s.conv, *pending, true).Code)
}
