package allowlist_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// maze has directories and symlinks by which a glob can come back to where it was.
func maze(t *testing.T) allowlist.Commands {
	tree := map[string]string{"a/": "", "b/": "", "c/": "", "loops/x": "-> .", "loops/y": "-> ."}
	for i := range 200 {
		tree[fmt.Sprintf("long/%0250d", i)] = ""
	}
	return allowlist.MustCommands(allowlist.MustDir(testenv.Tree(t, tree)), allowlist.ReadOnlyPrograms())
}

func TestAGlobIsBounded(t *testing.T) {
	// Each look at the disk allocates several times, so allocations measure the work.
	const maxAllocations = 500_000
	commands := maze(t)
	for name, line := range map[string]string{
		"up and down":                   "ls " + strings.Repeat("*/../", 30),
		"up and down, with no match":    "ls " + strings.Repeat("*/../", 30) + "absent",
		"round a symlink":               "ls loops/" + strings.Repeat("*/", 30),
		"round a symlink with no match": "ls loops/" + strings.Repeat("*/", 30) + "absent*",
		"a long way after each match":   "echo " + strings.Repeat("?/../", 12) + strings.Repeat("a/../", 200) + "absent",
		"many globs, each of them less": "echo " + strings.Repeat(strings.Repeat("?/../", 9)+"absent ", 200),
		"many commands":                 strings.Repeat("echo "+strings.Repeat("?/../", 8)+" | ", 31) + "cat",
		"a costly pattern":              "echo long/" + strings.Repeat("*0", 7000) + "x",
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			allocations := testing.AllocsPerRun(1, func() { _, err = commands.Check(line) })
			testenv.Refused(t, err, sinksafe.CodeTooLarge)
			assert.Less(t, allocations, float64(maxAllocations))
		})
	}
}

func TestAGlobMayComeBackToWhereItWas(t *testing.T) {
	commands := maze(t)
	for line, want := range map[string]string{
		"echo [ab]/../[ab]":   "echo a/../a a/../b b/../a b/../b",
		"echo loops/*/*/":     "echo loops/x/x/ loops/x/y/ loops/y/x/ loops/y/y/",
		"echo [ab]/./../c//":  "echo a/./../c// b/./../c//",
		"echo ?/absent/../..": "echo ?/absent/../..",
		"echo ?/../../*":      "echo ?/../../*",
	} {
		assert.Equal(t, [][]string{strings.Fields(want)}, planned(t, commands, line), line)
	}
}

func TestAGlobCanBeCancelled(t *testing.T) {
	commands := maze(t)
	ctx, cancel := context.WithCancel(t.Context())
	pipeline, err := commands.CheckContext(ctx, "ls */*")
	require.NoError(t, err)

	cancel()
	_, err = commands.CheckContext(ctx, "ls */*")
	require.ErrorIs(t, err, context.Canceled)
	for _, err = range access.Read(pipeline)(ctx) {
		require.ErrorIs(t, err, context.Canceled)
	}
}
