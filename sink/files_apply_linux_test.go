package sink_test

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/sink"
)

// editTree runs a test's own line in a directory, and returns that directory.
func editTree(t *testing.T, directory, line string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", line)
	cmd.Dir = directory
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return directory
}

// describeTree gives the mode and the content or target of every name, hidden or not.
func describeTree(t *testing.T, root string) map[string]string {
	t.Helper()
	described := map[string]string{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target, _ := os.Readlink(path)
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		described[strings.TrimPrefix(path, root+"/")] = fmt.Sprint(info.Mode(), target, string(content))
		return err
	}))
	return described
}

func workspaceOf(t *testing.T, root string) *sandbox.Workspace {
	t.Helper()
	ws, err := sandbox.NewWorkspace(t.Context(), allowlist.MustDir(root))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, ws.Close()) })
	return ws
}

func changesAfter(t *testing.T, ws *sandbox.Workspace, line string) sandbox.Changes {
	t.Helper()
	editTree(t, ws.Dir().Root(), line)
	changes, err := ws.Changes(t.Context())
	require.NoError(t, err)
	return changes
}

func applyChanges(t *testing.T, changes sandbox.Changes) error {
	t.Helper()
	files := sink.NewFiles()
	return files.Apply(t.Context(), capability.New(files.AllowWrite(changes.Policy())), changes)
}

func TestApplyNeedsThePermitForTheOriginal(t *testing.T) {
	root := t.TempDir()
	ws := workspaceOf(t, root)
	changes := changesAfter(t, ws, "echo shown >a")
	files := sink.NewFiles()

	others := capability.New(files.AllowRead(changes.Policy()), files.AllowWrite(ws.Dir()), files.AllowWrite(allowlist.MustDir(root)))
	assert.Equal(t, sinksafe.CodeNotGranted, sinksafe.Code(files.Apply(t.Context(), others, changes)))
	small := sink.NewFiles(sink.WithMaxFileBytes(2))
	assert.Equal(t, sinksafe.CodeTooLarge, sinksafe.Code(small.Apply(t.Context(), capability.New(small.AllowWrite(changes.Policy())), changes)))
	assert.Empty(t, describeTree(t, root))

	shown := describeTree(t, ws.Dir().Root())
	editTree(t, ws.Dir().Root(), "echo swapped >a")
	require.NoError(t, ws.Close())
	require.NoError(t, applyChanges(t, changes))
	assert.Equal(t, shown, describeTree(t, root))
}

func TestApplyOverwritesNothingThatHasChanged(t *testing.T) {
	for _, test := range []struct {
		name, meanwhile string
		isConflict      bool
	}{
		{"an edit", "echo 9 >edited", true},
		{"an edit with a forged time", "cp -p edited x; echo 9 >edited; touch -r x edited; rm x", true},
		{"a mode", "chmod +x edited", true},
		{"a removal", "rm edited", true},
		{"an edit of what is removed", "echo 9 >gone/f", true},
		{"a new file under the same name", "echo 9 >sub/new", true},
		{"a directory that became a symlink", "mv sub elsewhere; ln -s elsewhere sub", true},
		{"a file that became a symlink", "mv edited elsewhere; ln -s elsewhere edited", true},
		{"a touch", "touch edited", false},
		{"another file", "echo 9 >other", false},
		{"the same edit", "echo 2 >edited", false},
	} {
		for _, isBeforeChanges := range []bool{true, false} {
			t.Run(fmt.Sprint(test.name, isBeforeChanges), func(t *testing.T) {
				root := editTree(t, t.TempDir(), "mkdir gone sub; echo 1 | tee edited other gone/f")
				ws := workspaceOf(t, root)
				changes := changesAfter(t, ws, "echo 2 | tee added edited sub/new; rm -r gone")
				before := describeTree(t, editTree(t, root, test.meanwhile))
				if isBeforeChanges {
					changes = changesAfter(t, ws, "true")
				}

				err := applyChanges(t, changes)

				if !test.isConflict {
					require.NoError(t, err)
					assert.FileExists(t, root+"/added")
					return
				}
				assert.Equal(t, sinksafe.CodePathChanged, sinksafe.Code(err), err)
				assert.NotContains(t, err.Error(), root)
				assert.Equal(t, before, describeTree(t, root))
			})
		}
	}
}

func TestAConflictThatIsFoundMidwayUndoesTheRest(t *testing.T) {
	root := editTree(t, t.TempDir(), "mkdir z; echo 1 | tee a b z/f")
	changes := changesAfter(t, workspaceOf(t, root), "echo 2 >a; rm -r b z; echo 3 >c; mkdir d; ln -s a z")
	before := describeTree(t, editTree(t, root, "echo precious >z/new"))

	assert.Equal(t, sinksafe.CodePathChanged, sinksafe.Code(applyChanges(t, changes)))
	assert.Equal(t, before, describeTree(t, root))
}

func TestApplyKeepsOwnersAndAttributes(t *testing.T) {
	root := editTree(t, t.TempDir(), "echo 1 >edited; echo 2 >old")
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
	}
	for _, name := range []string{"edited", "old"} {
		require.NoError(t, os.Chown(filepath.Join(root, name), owner, -1))
		if unix.Setxattr(filepath.Join(root, name), "user.note", []byte("kept"), 0) != nil {
			t.Skip("the file system has no extended attributes")
		}
	}

	require.NoError(t, applyChanges(t, changesAfter(t, workspaceOf(t, root), "echo 3 >edited; mv old new")))

	for _, name := range []string{"edited", "new"} {
		var stat unix.Stat_t
		require.NoError(t, unix.Stat(filepath.Join(root, name), &stat))
		assert.EqualValues(t, owner, stat.Uid, name)
		_, err := unix.Getxattr(filepath.Join(root, name), "user.note", nil)
		assert.NoError(t, err, name)
	}
}

func TestAppliesAtOnceLoseNothing(t *testing.T) {
	const count = 6
	root := editTree(t, t.TempDir(), "echo start >shared")
	var all []sandbox.Changes
	for i := range count {
		line := fmt.Sprintf("mkdir new; echo %[1]d >new/%[1]d", i)
		if i%2 == 0 {
			line += fmt.Sprintf("; echo %d >shared", i)
		}
		all = append(all, changesAfter(t, workspaceOf(t, root), line))
	}

	errs := make([]error, count)
	var group sync.WaitGroup
	for i, changes := range all {
		group.Go(func() { errs[i] = applyChanges(t, changes) })
	}
	group.Wait()

	after := describeTree(t, root)
	for i, err := range errs {
		hasWon := strings.HasSuffix(after["shared"], fmt.Sprintln(i))
		assert.Equal(t, i%2 == 1 || hasWon, err == nil, "%d: %v", i, err)
		assert.Equal(t, err == nil, after[fmt.Sprint("new/", i)] != "", i)
	}
}

func TestAFullDiskLeavesTheOriginalWhole(t *testing.T) {
	root := t.TempDir()
	if unix.Mount("tmpfs", root, "tmpfs", 0, "size=256k") != nil {
		t.Skip("this process cannot mount a tmpfs")
	}
	t.Cleanup(func() { assert.NoError(t, unix.Unmount(root, 0)) })
	ws := workspaceOf(t, editTree(t, root, "echo 1 | tee a b; head -c 150000 /dev/zero >ballast"))
	changes := changesAfter(t, ws, "echo 2 >a; rm b; mkdir d; head -c 150000 /dev/urandom >d/large")
	before := describeTree(t, root)

	require.ErrorIs(t, applyChanges(t, changes), unix.ENOSPC)
	assert.Equal(t, before, describeTree(t, root))

	require.NoError(t, os.Remove(root+"/ballast"))
	require.NoError(t, applyChanges(t, changes))
	assert.FileExists(t, root+"/d/large")
}

const (
	applyRootVariable = "SINKSAFE_TEST_APPLY_ROOT"
	manyFiles         = "for i in {1..60}; do echo old >f$i; echo $i >gone$i; mkdir d$i; echo old >d$i/f; done"
	manyEdits         = "for i in {1..60}; do echo new >f$i; echo new >added$i; done; rm -r gone* d*; for i in {1..60}; do echo new >d$i; done"
)

func TestAKilledApplyIsMadeWhole(t *testing.T) {
	if root := os.Getenv(applyRootVariable); root != "" {
		require.NoError(t, applyChanges(t, changesAfter(t, workspaceOf(t, root), manyEdits)))
		select {} // until it is killed
	}
	before := describeTree(t, editTree(t, t.TempDir(), manyFiles))
	after := describeTree(t, editTree(t, t.TempDir(), manyFiles+"; "+manyEdits))

	for name, sign := range map[string]string{
		"while staging": ".sinksafe-apply-staging", "as swapping starts": ".sinksafe-apply-swapping",
		"while swapping": "added30", "while cleaning up": ".sinksafe-apply-done",
	} {
		t.Run(name, func(t *testing.T) {
			root := editTree(t, t.TempDir(), manyFiles)
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			host := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAKilledApplyIsMadeWhole$", "-test.timeout=1m")
			host.Env = append(os.Environ(), applyRootVariable+"="+root)
			killOnceMade(t, host, root, sign)

			ws := workspaceOf(t, root)

			found := describeTree(t, root)
			if found["added1"] == "" {
				assert.Equal(t, before, found)
			} else {
				assert.Equal(t, after, found)
			}
			assert.Equal(t, found, describeTree(t, ws.Dir().Root()))
			require.NoError(t, ws.Close())
			assert.Empty(t, describeTree(t, temp), "the killed host's workspace")
		})
	}
}

// killOnceMade starts a process, and kills it as soon as a name has appeared in a directory.
func killOnceMade(t *testing.T, process *exec.Cmd, directory, name string) {
	t.Helper()
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	require.NoError(t, err)
	events := os.NewFile(uintptr(fd), "inotify")
	defer events.Close()
	_, err = unix.InotifyAddWatch(fd, directory, unix.IN_CREATE|unix.IN_MOVED_TO)
	require.NoError(t, err)
	require.NoError(t, process.Start())
	ended := make(chan error, 1)
	go func() {
		ended <- process.Wait()
		_ = events.Close()
	}()
	buffer := make([]byte, 1<<16)
	for seen := ""; !strings.Contains(seen, name+"\x00"); {
		n, err := events.Read(buffer)
		require.NoError(t, err)
		seen = string(buffer[:n])
	}
	require.NoError(t, process.Process.Kill())
	require.ErrorContains(t, <-ended, "killed")
}

func TestAForgedJournalChangesNothing(t *testing.T) {
	for name, line := range map[string]string{
		"it names a hook":      `echo '{"ID":"A","Changes":[{"Name":".git/hook"}]}' >.sinksafe-apply-swapping; chmod 600 .sinksafe-apply-swapping`,
		"it leaves the root":   `echo '{"ID":"A","Changes":[{"Name":"../x"}]}' >.sinksafe-apply-swapping; chmod 600 .sinksafe-apply-swapping`,
		"it came with a clone": `echo '{"ID":"A","Changes":[{"Name":"x"}]}' >.sinksafe-apply-swapping; chmod 644 .sinksafe-apply-swapping`,
	} {
		t.Run(name, func(t *testing.T) {
			root := editTree(t, t.TempDir(), "mkdir .git; echo 1 | tee {.,.git}/.sinksafe-apply-A-0-old; "+line)
			before := describeTree(t, root)
			_, err := sandbox.NewWorkspace(t.Context(), allowlist.MustDir(root))
			require.ErrorContains(t, err, "cannot be concluded")
			assert.Equal(t, before, describeTree(t, root))
		})
	}
}

// editAtRandom makes edits among so few names that they meet. One that fails is no edit.
func editAtRandom(random *rand.Rand, root string, count int) {
	parts := []string{"a", "b", "a.b", "é c"}
	pick := func() string {
		name := root
		for range 1 + random.IntN(3) {
			if info, err := os.Lstat(name); err != nil || !info.IsDir() {
				break
			}
			name = filepath.Join(name, parts[random.IntN(len(parts))])
		}
		return name
	}
	for range count {
		name := pick()
		info, err := os.Lstat(name)
		isSymlink := err == nil && info.Mode().Type() == fs.ModeSymlink
		switch choice := random.IntN(9); {
		case choice == 0 || isSymlink:
			_ = os.RemoveAll(name)
		case choice == 1:
			_ = os.Rename(name, pick())
		case choice == 2:
			_ = os.Chmod(name, fs.FileMode(0o700|random.IntN(0o100)))
		case choice == 3:
			_ = os.Symlink("missing", name)
		case choice <= 5:
			_ = os.Remove(name)
			_ = os.Mkdir(name, 0o755)
		default:
			_ = os.WriteFile(name, []byte(strings.Repeat("line\n", random.IntN(4))), 0o644)
		}
	}
}

func TestRandomEditsOfTheCopyGiveTheSameTree(t *testing.T) {
	for seed := range uint64(25) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			root := t.TempDir()
			editAtRandom(random, root, 40)
			ws := workspaceOf(t, root)
			for range 3 {
				editAtRandom(random, ws.Dir().Root(), 15)
				changes, err := ws.Changes(t.Context())
				require.NoError(t, err)
				require.NoError(t, applyChanges(t, changes), changes)
				require.Equal(t, describeTree(t, ws.Dir().Root()), describeTree(t, root), changes)
				changes, err = ws.Changes(t.Context())
				require.NoError(t, err)
				require.True(t, changes.IsEmpty(), changes)
			}
		})
	}
}

func TestAClosedWorkspaceSaysWhyItHasNoChanges(t *testing.T) {
	ws := workspaceOf(t, t.TempDir())
	assert.False(t, changesAfter(t, ws, "touch a").IsEmpty())
	require.NoError(t, ws.Close())

	_, err := ws.Changes(t.Context())
	assert.Equal(t, sinksafe.CodeUnavailable, sinksafe.Code(err), err)
}

// A watchingContext calls a function whenever it is asked whether it has ended.
type watchingContext struct {
	context.Context
	watch func()
}

func (c watchingContext) Err() error {
	c.watch()
	return c.Context.Err()
}

func TestAnApplyThatIsCancelledMidwayChangesNothing(t *testing.T) {
	root := editTree(t, t.TempDir(), "mkdir d; echo old | tee a b c gone d/f")
	ws := workspaceOf(t, root)
	changes := changesAfter(t, ws, "rm -r gone d; mkdir e; echo new | tee a b c d e/f")
	before := describeTree(t, root)
	files := sink.NewFiles()
	grant := capability.New(files.AllowWrite(changes.Policy()))

	for _, hiddenNames := range []int{1, 2, 4, 6} { // the journal, and then up to all five that are staged
		ctx, cancel := context.WithCancel(t.Context())
		cancelOnceStaged := func() {
			hidden, _ := filepath.Glob(root + "/.sinksafe-apply-*")
			if len(hidden) >= hiddenNames {
				cancel()
			}
		}
		err := files.Apply(watchingContext{ctx, cancelOnceStaged}, grant, changes)
		cancel()
		require.ErrorIs(t, err, context.Canceled, hiddenNames)
		require.Equal(t, before, describeTree(t, root), hiddenNames)
	}

	require.NoError(t, files.Apply(t.Context(), grant, changes))
	assert.Equal(t, describeTree(t, ws.Dir().Root()), describeTree(t, root))
}

func TestANameThatWasNotCopiedKeepsNoOtherChangeBack(t *testing.T) {
	for _, test := range []struct{ name, line, leftOut string }{
		{"a symlink to a denied file", "echo 2 >settings", "settings"},
		{"a symlink that leads outside", "mkdir data; echo 2 >data/f", "data/"},
		{"a FIFO", "echo 2 >pipe", "pipe"},
		{"a move to such a name", "mv kept settings", "kept settings"},
		{"a move into such a name", "mkdir data; mv kept data", "data/ kept"},
		{"none", "true", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			root := editTree(t, t.TempDir(), "echo 1 >.env; echo precious >kept; ln -s .env settings; ln -s ../elsewhere data; mkfifo pipe")
			want := describeTree(t, root)
			ws := workspaceOf(t, root)
			changes := changesAfter(t, ws, "echo 3 >added; "+test.line)
			want["added"] = describeTree(t, ws.Dir().Root())["added"]

			var leftOut []string
			for _, omission := range changes.LeftOut() {
				leftOut = append(leftOut, omission.Name)
			}
			assert.Equal(t, test.leftOut, strings.Join(leftOut, " "))
			require.NoError(t, applyChanges(t, changes))
			assert.Equal(t, want, describeTree(t, root))
		})
	}
}

func TestAMoveOntoAFileThatCannotBeReplacedRemovesNothing(t *testing.T) {
	root := editTree(t, t.TempDir(), "echo 1 >linked; ln linked twin; echo precious >kept; echo 2 >gone")
	changes := changesAfter(t, workspaceOf(t, root), "mv kept linked; rm gone")

	require.NoError(t, applyChanges(t, changes))
	assert.FileExists(t, root+"/kept")
	assert.NoFileExists(t, root+"/gone")
}
