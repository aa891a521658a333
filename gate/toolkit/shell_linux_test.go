package toolkit_test

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// A workshop is a session with all the tools of a workspace, in which apply_changes needs a yes.
type workshop struct {
	session
	project  string
	bash     sandbox.Interpreter
	answer   func() bool
	previews []string
}

func newWorkshop(t *testing.T, opts ...toolkit.Option) *workshop {
	w := &workshop{answer: func() bool { return true }}
	w.project = testenv.Tree(t, map[string]string{"tea.txt": "green\n", "settings": "password = " + plainPassword + "\n"})
	ws := must.Get(sandbox.NewWorkspace(t.Context(), allowlist.MustDir(w.project)))
	t.Cleanup(func() { assert.NoError(t, ws.Close()) })
	bash, err := sandbox.NewInterpreter("bash", sandbox.WithWorkspace(ws))
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	w.bash = bash

	tools := slices.Concat(toolkit.Files(ws.Dir()), toolkit.Shell(bash), toolkit.Changes(ws, opts...))
	ask := func(_ context.Context, q gate.Question) (bool, error) {
		w.previews = append(w.previews, q.Preview)
		return w.answer(), nil
	}
	w.session = newSession(t, tools)
	w.gate = gate.Must(gate.MustPolicy(gate.Allow("*"), gate.Confirm("apply_changes")), tools, gate.WithApprover(ask), redacting)
	w.conv = w.gate.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(tools...)...))
	return w
}

func (w *workshop) run(line string) string { return w.content("run_shell", "command", line) }
func (w *workshop) tea() string            { return string(must.Get(os.ReadFile(w.project + "/tea.txt"))) }

func (w *workshop) listedID() string {
	listed := w.content("list_changes")
	found := regexp.MustCompile(`changes is (\w+)\.$`).FindStringSubmatch(listed)
	require.NotNil(w.t, found, listed)
	return found[1]
}

func TestTheShellAndTheFileToolsShareAWorkspace(t *testing.T) {
	w := newWorkshop(t)
	w.content("write_file", "path", "sub/a.txt", "content", "a\n")
	printed := strings.TrimPrefix(w.run(`echo b >> sub/a.txt; realpath sub/a.txt`), "exit code 0\nstdout:\n")
	assert.Contains(t, w.content("read_file", "path", printed), "a\nb")
	assert.Equal(t, "exit code 3\nstdout:\npassword = [REDACTED:password]", w.run(`cat settings; exit 3`))
	assert.True(t, w.call("run_shell", "command", `echo 'password = [REDACTED:password]' > settings`).IsError)
	assert.NoDirExists(t, w.project+"/sub")

	assert.False(t, toolkit.Shell(w.bash)[0].IsReadOnly())
	assert.False(t, toolkit.Code(w.bash)[0].IsReadOnly())
}

func TestAnIDLastsUntilTheChangesDiffer(t *testing.T) {
	w := newWorkshop(t)
	w.run(`printf 'a\0' > tea.bin`)
	first := w.listedID()
	assert.Equal(t, first, w.listedID())

	w.run(`printf 'b\0' > tea.bin`) // which no diff shows
	assert.NotEqual(t, first, w.listedID())
	assert.Equal(t, sinksafe.CodeNotListed, w.call("apply_changes", "id", first).Code)
}

func TestExactlyWhatWasShownIsApplied(t *testing.T) {
	w := newWorkshop(t)
	assert.Contains(t, w.content("list_changes"), "nothing to apply")
	w.run(`echo black > tea.txt`)
	id := w.listedID()

	w.answer = func() bool { return false }
	assert.Equal(t, sinksafe.CodeNotApproved, w.call("apply_changes", "id", id).Code)
	assert.Equal(t, "green\n", w.tea())

	w.answer = func() bool {
		w.run(`echo white > tea.txt; touch unseen`)
		return true
	}
	w.content("apply_changes", "id", id)
	assert.Contains(t, w.previews[1], "-green\n+black\n")
	assert.Equal(t, "black\n", w.tea())
	assert.NoFileExists(t, w.project+"/unseen")
	assert.Equal(t, sinksafe.CodeNotListed, w.call("apply_changes", "id", id).Code)
}

func TestAMaskHidesNoCodeFromTheApprover(t *testing.T) {
	const code = "DB_PASSWORD=Xk29a;touch${IFS}proof"
	for _, row := range []struct{ name, line, want string }{
		{"a command after a password", "echo '" + code + "' >run.sh", "+" + code + "\n"},
		{"a substitution", "echo 'API_TOKEN=Xk29a`id`' >run.sh", "+API_TOKEN=Xk29a`id`\n"},
		{"a new password", "echo 'DB_PASSWORD=Tr0ut-Kettle-91!' >run.sh", "+DB_PASSWORD=[REDACTED:password]\n"},
		{"a copy of a secret", "cp settings copy", "+password = [REDACTED:password]"},
		{"an old secret that is indented", "sed -i 's/^/ /' old.sh", "-DB_PASSWORD=[REDACTED:password]\n+ DB_PASSWORD=[REDACTED:password]\n"},
		{"an old secret as context", "echo true >>old.sh", " DB_PASSWORD=[REDACTED:password]\n+true\n"},
	} {
		t.Run(row.name, func(t *testing.T) {
			w := newWorkshop(t)
			w.run("echo 'DB_PASSWORD=Tr0ut&Kettle|91' >old.sh")
			w.content("apply_changes", "id", w.listedID())

			w.run(row.line)
			w.content("apply_changes", "id", w.listedID())
			assert.Contains(t, w.previews[1], row.want)
		})
	}
}

func TestNothingIsAppliedIfItIsNoLongerWhatWasShown(t *testing.T) {
	for _, test := range []struct {
		name, code, tea string
		meanwhile       func(*workshop)
	}{
		{"other changes are listed", sinksafe.CodeNotListed, "green\n", func(w *workshop) {
			w.run(`echo white > tea.txt`)
			w.listedID()
		}},
		{"the user edits the file", sinksafe.CodePathChanged, "oolong\n", func(w *workshop) {
			testenv.Grow(t, w.project, map[string]string{"tea.txt": "oolong\n"})
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorkshop(t)
			w.run(`echo black > tea.txt`)
			w.answer = func() bool {
				test.meanwhile(w)
				return true
			}
			assert.Equal(t, test.code, w.call("apply_changes", "id", w.listedID()).Code)
			assert.Equal(t, test.tea, w.tea())
		})
	}
}

func TestADiffThatCannotBeShownWhole(t *testing.T) {
	const padded = `seq 20000 > a.txt; echo black > tea.txt`
	w := newWorkshop(t)
	w.run(padded)
	assert.Equal(t, sinksafe.CodeTooLarge, w.call("apply_changes", "id", w.listedID()).Code)
	assert.Empty(t, w.previews)

	// After a call that may change something, the gate asks even though the preview has failed.
	turn := []gate.Call{w.callOf("run_shell", "command", "true"), w.callOf("apply_changes", "id", w.listedID())}
	assert.True(t, w.gate.CallAll(t.Context(), w.conv, turn)[1].IsError)
	assert.Equal(t, "green\n", w.tea())

	w = newWorkshop(t, toolkit.WithUnsafeCutDiffs())
	w.run(padded)
	w.content("apply_changes", "id", w.listedID())
	assert.Contains(t, w.previews[0], "The preview is cut here")
	assert.Equal(t, "black\n", w.tea())
}

func TestNobodyIsAskedAboutChangesThatConflict(t *testing.T) {
	for name, opts := range map[string][]toolkit.Option{"by default": nil, "with cut diffs": {toolkit.WithUnsafeCutDiffs()}} {
		t.Run(name, func(t *testing.T) {
			w := newWorkshop(t, opts...)
			w.run(`echo black > tea.txt; echo milk > added.txt`)
			testenv.Grow(t, w.project, map[string]string{"tea.txt": "oolong\n"})

			refused := w.call("apply_changes", "id", w.listedID())
			assert.Equal(t, sinksafe.CodePathChanged, refused.Code)
			assert.Contains(t, refused.Content, `"tea.txt"`)
			assert.Empty(t, w.previews)

			w.run(`echo green > tea.txt`)
			w.content("apply_changes", "id", w.listedID())
			assert.Equal(t, "oolong\n", w.tea())
			assert.FileExists(t, w.project+"/added.txt")
		})
	}
}
