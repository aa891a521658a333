package sink_test

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

const otherUser, otherGroup = 4321, 8765

func needRootAndACLs(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		testenv.Missing(t, "giving a file to another user needs root")
	}
	for _, program := range []string{"setfacl", "setfattr"} {
		_, err := exec.LookPath(program)
		if err != nil {
			testenv.Missing(t, "%s is absent; install acl and attr", program)
		}
	}
}

func shellIn(t *testing.T, directory, script string) string {
	t.Helper()
	sh := exec.Command("sh", "-ec", script)
	sh.Dir = directory
	output, err := sh.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestWriteFileKeepsAccess(t *testing.T) {
	needRootAndACLs(t)
	const describe = "stat -c '%u %g %a' a.txt; getfacl -n a.txt; getfattr -d -m - -e hex a.txt"
	for _, row := range []struct{ name, setup string }{
		{"another owner and group", "chown 4321:8765 a.txt; chmod 640 a.txt"},
		{"an ACL that shuts the group out", "setfacl -m u:4321:rw,g::- a.txt"},
		{"attributes", "setfattr -n user.origin -v scanner a.txt; setfattr -n user.empty a.txt"},
		{"a default ACL on the directory", "chmod 660 a.txt; setfacl -d -m u:4321:rw ."},
		{"an ACL and a default ACL", "setfacl -m u:1234:r a.txt; setfacl -d -m u:4321:rw ."},
		{"a setgid directory", "chgrp 8765 .; chmod g+s .; chmod 640 a.txt"},
		{"setgid on what is no program", "chmod 2664 a.txt"},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newSite(t)
			shellIn(t, s.host("."), row.setup)
			before := shellIn(t, s.host("."), describe)
			require.NoError(t, s.write("a.txt", "new"))
			assert.Equal(t, "new", must.Get(s.read("a.txt")))
			assert.Equal(t, before, shellIn(t, s.host("."), describe))
		})
	}
}

func TestADefaultACLDoesNotOpenANewFile(t *testing.T) {
	needRootAndACLs(t)
	s := newSite(t)
	shellIn(t, s.host("."), "setfacl -d -m u:4321:rw,o::r .")
	require.NoError(t, s.write("new.txt", "new"))
	assert.Equal(t, fs.FileMode(0o600), must.Get(os.Stat(s.host("new.txt"))).Mode())
}

func TestWriteFileRefusesWhatItCannotKeep(t *testing.T) {
	needRootAndACLs(t)
	const netRawCapability = "0x0100000200200000000000000000000000000000"
	for _, row := range []struct{ name, setup string }{
		{"a hard link", "ln a.txt ../site-old/b.txt"},
		{"a setuid program", "chmod 4755 a.txt"},
		{"a setgid program", "chmod 2755 a.txt"},
		{"file capabilities", "setfattr -n security.capability -v " + netRawCapability + " a.txt"},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newSite(t)
			shellIn(t, s.host("."), row.setup)
			before := snapshot(t, s.top)
			testenv.Refused(t, s.write("a.txt", "new"), sinksafe.CodeFileType)
			assert.Equal(t, before, snapshot(t, s.top))
		})
	}
}

// asOtherUser does its work with the file permissions of a user who is not root.
func asOtherUser(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // the thread ends with the goroutine, and its identity with it
		_ = unix.Setfsgid(otherGroup)
		_ = unix.Setfsuid(otherUser)
		done <- work()
	}()
	return <-done
}

func TestWriteFileWithoutPrivileges(t *testing.T) {
	needRootAndACLs(t)
	for _, row := range []struct{ name, setup, code, content string }{
		{"its own file", "chown 4321:8765 a.txt; setfacl -m u:1234:r a.txt; setfattr -n user.a -v b a.txt", "", "new"},
		{"another's that it may write", "chown 1234:8765 a.txt; chmod 664 a.txt", sinksafe.CodePathDenied, "0123456789"},
		{"another's that it may only read", "chmod 644 a.txt", sinksafe.CodePathDenied, "0123456789"},
		{"in a group that it is not in", "chown 4321:1234 a.txt", sinksafe.CodePathDenied, "0123456789"},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newSite(t)
			shellIn(t, s.host("."), "chmod 777 . .. ../..; "+row.setup)
			entries := must.Get(os.ReadDir(s.host(".")))
			err := asOtherUser(func() error { return s.write("a.txt", "new") })
			assert.Equal(t, row.code, sinksafe.Code(err), err)
			assert.Equal(t, row.content, must.Get(s.read("a.txt")))
			assert.Len(t, must.Get(os.ReadDir(s.host("."))), len(entries))
		})
	}
}

func TestAKilledWriteLeavesNothingInTheWay(t *testing.T) {
	const rootVariable = "SINKSAFE_TEST_WRITE_IN"
	content := []byte(strings.Repeat("tea\n", 1<<20))
	files := sink.NewFiles()
	if root := os.Getenv(rootVariable); root != "" {
		dir := allowlist.MustDir(root)
		for {
			require.NoError(t, files.WriteFile(t.Context(), capability.New(files.AllowWrite(dir)), must.Get(dir.Check("sub/a.txt")), content))
			fmt.Println("written")
		}
	}

	for range 5 {
		dir := allowlist.MustDir(testenv.Tree(t, map[string]string{"sub/": ""}))
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), rootVariable+"="+dir.Root())
		progress := bufio.NewReader(must.Get(writer.StdoutPipe()))
		require.NoError(t, writer.Start())
		line, _ := progress.ReadString('\n')
		for line == "written\n" && !hasFileOpen(writer.Process.Pid, dir.Root()+"/sub/") {
			runtime.Gosched()
		}
		require.NoError(t, writer.Process.Signal(syscall.SIGKILL))
		require.Error(t, writer.Wait())

		assert.Len(t, must.Get(os.ReadFile(dir.Root()+"/sub/a.txt")), len(content))
		grant := capability.New(files.AllowWrite(dir))
		require.NoError(t, files.Remove(t.Context(), grant, must.Get(dir.Check("sub/a.txt"))))
		require.NoError(t, files.Remove(t.Context(), grant, must.Get(dir.Check("sub"))))
	}
}

func hasFileOpen(pid int, prefix string) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, descriptor := range descriptors {
		name, _ := os.Readlink(descriptor)
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
