package main

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// skipWithoutWorkspace is for a system on which the agent has fallen back.
func skipWithoutWorkspace(t *testing.T, out string) {
	if strings.Contains(out, "There is no workspace") {
		t.Skip(out)
	}
}

func TestInAWorkspaceOnlyApplyingNeedsAYes(t *testing.T) {
	for _, test := range []struct {
		name, input, tea string
		modelAsks        bool
	}{
		{"the model asks, yes", "y\n", "black\n", true},
		{"the model asks, no", "n\ny\n", "green\n", true},
		{"the model forgets, yes", "y\n", "black\n", false},
		{"the model forgets, no", "", "green\n", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			var m *mock
			apply := func(w http.ResponseWriter, r *http.Request) {
				id := regexp.MustCompile(`\w+\.$`).FindString(m.told("tool")[1])
				calls(call("3", "apply_changes", object{"id": strings.TrimSuffix(id, ".")}))(w, r)
			}
			work := calls(call("1", "run_shell", `{"command":"sed -i s/green/black/ tea.txt"}`), call("2", "list_changes", "{}"))
			turns := []http.HandlerFunc{work, done}
			if test.modelAsks {
				turns = []http.HandlerFunc{work, apply, done}
			}
			m = newMock(t, turns...)
			m.config.inPlace = false
			out, err := m.run(test.input)
			skipWithoutWorkspace(t, out)
			require.NoError(t, err)
			assert.Equal(t, 1, strings.Count(out, "-green\n+black\n"), out)
			assert.Equal(t, test.tea, m.tea())
		})
	}
}

func TestWithNoWorkspaceTheAgentSaysSoAndAsksAboutEachEdit(t *testing.T) {
	m := newMock(t, calls(call("1", "edit_file", toBlack)), done)
	m.config.inPlace = false
	t.Setenv("PATH", "") // so that there is no bash
	out, err := m.run("y\n")
	require.NoError(t, err)
	assert.Contains(t, out, "There is no workspace")
	assert.Contains(t, out, "Allow edit_file")
	assert.Equal(t, "black\n", m.tea())
}

func TestTheReplayInAWorkspace(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	var out strings.Builder
	require.NoError(t, run(t.Context(), config{maxTurns: 30}, newTerminal(strings.NewReader("y\n"), &out)))
	skipWithoutWorkspace(t, out.String())
	for _, want := range []string{"[REDACTED:password]", "+    return cents - discount\n", "Applied."} {
		assert.Contains(t, out.String(), want)
	}
	assert.NotContains(t, out.String(), "✗")

	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}
