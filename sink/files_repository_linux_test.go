package sink_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

const gitHead = "ref: refs/heads/main\n"

// newSiteWithRepositories has bare repositories that git made, and directories that only resemble one.
func newSiteWithRepositories(t *testing.T) *site {
	s := newSite(t)
	shellIn(t, s.host("."), `git init -q --bare .bare; git init -q --bare old; ln -sf refs/heads/main old/HEAD; ln -s .bare alias
		mkdir -p .bare/main app/hooks; echo 'The head of each page' >app/HEAD; touch app/config`)
	require.NoError(t, s.write("draft", gitHead))
	return s
}

func (s *site) giveToProgram(name string) error {
	_, err := s.dir.Accept(name)
	return err
}

func TestNoRepositoryCanBeMadeOrConfigured(t *testing.T) {
	s := newSiteWithRepositories(t)
	toHead := func([]byte) ([]byte, error) { return []byte(gitHead), nil }
	before := snapshot(t, s.top)
	for _, row := range []struct {
		name string
		err  error
	}{
		{"a branch", s.write("sub/HEAD", gitHead)},
		{"a detached head", s.write("HEAD", "149638c149638c149638c149638c149638c14963\n")},
		{"another letter case", s.write("sub/Head", "ref:\n\trefs/x")},
		{"in a new directory", s.WriteFileAll(s.ctx, s.g, s.path("new/HEAD"), []byte(gitHead))},
		{"by an edit", s.EditFile(s.ctx, s.g, s.path("app/HEAD"), toHead)},
		{"by a rename", s.rename("draft", "sub/HEAD")},
		{"by a program", s.giveToProgram("sub/HEAD")},
		{"the config", s.write(".bare/config", "")},
		{"the config, through a symlink", s.write("alias/config", "")},
		{"the config, where HEAD is a symlink", s.write("old/config", "")},
		{"a hook", s.write(".bare/hooks/post-checkout", "")},
		{"another place for the config", s.write(".bare/commondir", "../app")},
		{"a rename into it", s.rename("app/config", ".bare/config.worktree")},
		{"the repository, for a program", s.giveToProgram(".bare")},
	} {
		t.Run(row.name, func(t *testing.T) { testenv.Refused(t, row.err, sinksafe.CodePathDenied) })
	}
	assert.Equal(t, before, snapshot(t, s.top))
}

func TestWhatOnlyResemblesARepositoryCanBeChanged(t *testing.T) {
	s := newSiteWithRepositories(t)
	for _, row := range []struct {
		name string
		err  error
	}{
		{"a script called head", s.write("head", "#!/bin/sh\n")},
		{"a config beside prose", s.write("app/config", "a=1")},
		{"hooks beside prose", s.write("app/hooks/useThing.ts", "")},
		{"a worktree inside a repository", s.write(".bare/main/config", "a=1")},
		{"a directory called Head", s.rename("sub/empty", "sub/Head")},
		{"that directory, for a program", s.giveToProgram("sub/Head")},
	} {
		t.Run(row.name, func(t *testing.T) { assert.NoError(t, row.err) })
	}
	assert.Contains(t, must.Get(s.read(".bare/config")), "bare = true")
}

func TestAnExemptRepositoryCanBeChanged(t *testing.T) {
	s := newSiteWithRepositories(t)
	s.dir = allowlist.MustDir(s.host("."), allowlist.WithUnsafeExempt(".bare"))
	s.g = capability.New(s.AllowWrite(s.dir))

	assert.NoError(t, s.write(".bare/config", ""))
	assert.NoError(t, s.write(".bare/HEAD", gitHead))
	assert.NoError(t, s.giveToProgram(".bare"))
	testenv.Refused(t, s.write("old/config", ""), sinksafe.CodePathDenied)
}

func TestTheConfigOfABareRepositoryDoesNotComeBack(t *testing.T) {
	root := editTree(t, t.TempDir(), "git init -q --bare fixture")
	changes := changesAfter(t, workspaceOf(t, root), "git config -f fixture/config core.pager less; echo new >fixture/description")
	require.NoError(t, applyChanges(t, changes))

	require.Len(t, changes.LeftOut(), 1)
	assert.Equal(t, "fixture/config", changes.LeftOut()[0].Name)
	assert.Equal(t, "new\n", shellIn(t, root, "cat fixture/description; grep pager fixture/config || true"))
}
