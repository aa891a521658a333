package sink_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// dockerCapabilities are those of a container that is run with no options.
const dockerCapabilities = "-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+setpcap,+net_bind_service,+net_raw,+sys_chroot,+mknod,+audit_write,+setfcap"

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		testenv.Missing(t, "this test needs root")
	}
}

// under has cmd started by a wrapper that takes something from it, which only root can do.
func under(t *testing.T, cmd *exec.Cmd, wrapper ...string) *exec.Cmd {
	t.Helper()
	needRoot(t)
	path, err := exec.LookPath(wrapper[0])
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	cmd.Path = path
	cmd.Args = slices.Concat(wrapper, cmd.Args)
	return cmd
}

func withCapabilities(set string) []string { return []string{"setpriv", "--bounding-set", set} }

// withProc mounts a /proc that only the wrapped program sees.
func withProc(mountArguments string) []string {
	return []string{"unshare", "--mount", "sh", "-c", "mount " + mountArguments + ` none /proc && exec "$@"`, "sh"}
}

// denySystemCall has every thread of this process, and its children, get EPERM.
func denySystemCall(t *testing.T, number uint32) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: number, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	require.Zero(t, errno)
}

func assertPasses(t *testing.T, test *exec.Cmd) {
	t.Helper()
	out, err := test.CombinedOutput()
	assert.NoError(t, err, "%s", out)
}

func TestConstructorsNameWhatTheJailLacks(t *testing.T) {
	for _, row := range []struct {
		name    string
		wrapper []string
		denied  uint32
		says    string
	}{
		{name: "kill", wrapper: withCapabilities("-kill"), says: "CAP_KILL"},
		{name: "setuid", wrapper: withCapabilities("-setuid"), says: "CAP_SETUID"},
		{name: "setgid", wrapper: withCapabilities("-setgid"), says: "CAP_SETGID"},
		{name: "setpcap", wrapper: withCapabilities("-setpcap"), says: "CAP_SETPCAP"},
		{name: "chown", wrapper: withCapabilities("-chown"), says: "CAP_CHOWN"},
		{name: "dac_override", wrapper: withCapabilities("-dac_override"), says: "CAP_DAC_OVERRIDE"},
		{name: "fowner", wrapper: withCapabilities("-fowner"), says: "CAP_FOWNER"},
		{name: "every capability", wrapper: withCapabilities("-all"), says: "CAP_KILL"},
		{name: "a second user", wrapper: []string{"unshare", "--map-root-user"}, says: "user namespace"},
		{name: "proc", wrapper: withProc("-t tmpfs"), says: "/proc"},
		{name: "its own proc", wrapper: []string{"unshare", "--pid", "--fork"}, says: "PID namespace"},
		{name: "all of proc", wrapper: append(withProc("-t proc -o hidepid=ptraceable"), withCapabilities("-sys_ptrace")...), says: "hidepid"},
		{name: "the group of proc", wrapper: append(withProc("-t proc -o hidepid=invisible,gid=60002"), withCapabilities("-sys_ptrace")...), says: "hidepid"},
		{name: "seccomp", denied: unix.SYS_SECCOMP, says: "seccomp"},
		{name: "Landlock", denied: unix.SYS_LANDLOCK_RESTRICT_SELF, says: "Landlock"},
		{name: "close_range", denied: unix.SYS_CLOSE_RANGE, says: "close_range"},
		{name: "the kill call", denied: unix.SYS_KILL, says: "kill"},
	} {
		t.Run(row.name, func(t *testing.T) {
			if !isHost() {
				assertPasses(t, under(t, asHost(t), append([]string{"env"}, row.wrapper...)...))
				return
			}
			if row.denied != 0 {
				denySystemCall(t, row.denied)
			}
			assert.ErrorContains(t, errOf(sandbox.NewJail()), row.says)
			assert.ErrorContains(t, errOf(sandbox.NewInterpreter("bash")), row.says)
		})
	}
}

func TestEveryJailTestWithDockersCapabilities(t *testing.T) {
	testenv.Long(t)
	interpreter(t, "true")
	tests := exec.Command(os.Args[0], "-test.run", "^TestJail")
	assertPasses(t, under(t, tests, withCapabilities(dockerCapabilities)...))
}

func TestTheJailWorksWithoutWhatItDoesNotNeed(t *testing.T) {
	interpreter(t, "true")
	for _, row := range []struct {
		name    string
		wrapper []string
		denied  uint32
	}{
		{name: "other capabilities", wrapper: withCapabilities("-all,+chown,+dac_override,+fowner,+kill,+setgid,+setuid,+setpcap")},
		{name: "ptrace", denied: unix.SYS_PTRACE},
		{name: "hidepid, in its group", wrapper: append(withProc("-t proc -o hidepid=invisible"), withCapabilities("-sys_ptrace")...)},
		{name: "hidepid, with CAP_SYS_PTRACE", wrapper: withProc("-t proc -o hidepid=ptraceable")},
		{name: "high hard limits", wrapper: slices.Concat([]string{"prlimit", "--nofile=200", "--stack=4000000"}, withCapabilities("-sys_resource"))},
	} {
		t.Run(row.name, func(t *testing.T) {
			if !isHost() {
				assertPasses(t, under(t, asHost(t), append([]string{"env", "CI=1"}, row.wrapper...)...))
				return
			}
			if row.denied != 0 {
				denySystemCall(t, row.denied)
			}
			assertLimitsAndCleanUp(t)
		})
	}
}

func assertLimitsAndCleanUp(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	python := interpreter(t, "python3", sandbox.WithMaxMemoryBytes(100<<20))
	_, err := runScript(t, python, `
import os, time
os.mkdir("sticky", 0o1700); open("sticky/a", "w")
os.fork(); os.fork()
a = b"a" * (50 << 20); time.sleep(20)`)
	assert.ErrorContains(t, err, "memory")
	assert.Empty(t, snapshot(t, temp))
}

// In a rootless container, root is not the kernel's root, whose signals reach every user.
func TestAScriptEndsWithItsHostInAUserNamespace(t *testing.T) {
	if isHost() {
		sleepInScript(t)
		return
	}
	interpreter(t, "true")
	needRoot(t)
	const first = 200_000
	ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: first, Size: 65536}}
	host := asHost(t)
	host.Path = copyOfTheTests(t, first)
	host.Dir = filepath.Dir(host.Path)
	host.Env = append(host.Env, "TMPDIR="+host.Dir)
	host.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids, GidMappingsEnableSetgroups: true, Credential: &syscall.Credential{},
	}
	killHost(t, host, syscall.SIGKILL)
}
