//go:build amd64 || arm64

package jail

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe/internal/jail/bubblewrap"
)

// These are the steps by which a new process enters a room's namespaces. This process cannot
// enter them itself, as it has several threads.

// enter joins the namespaces, with every capability over them.
func (p *plan) enter(n *bubblewrap.Namespaces) {
	p.add("setsid", unix.SYS_SETSID) // a signal to this process's group must not end it midway
	p.add("setns(owner)", unix.SYS_SETNS, n.Owner.Fd(), unix.CLONE_NEWUSER)
	p.add("setns(mount)", unix.SYS_SETNS, n.Mount.Fd(), unix.CLONE_NEWNS)
	p.add("setns(network)", unix.SYS_SETNS, n.Network.Fd(), unix.CLONE_NEWNET)
	p.add("setns(UTS)", unix.SYS_SETNS, n.UTS.Fd(), unix.CLONE_NEWUTS)
}

// isolate goes on as the first process of a new PID namespace, whose end kills all the others in it.
// The kernel stores its pid in pid.
func (p *plan) isolate(n *bubblewrap.Namespaces, pid *int32) {
	p.enter(n)
	p.handOver(unix.CLONE_NEWPID|unix.CLONE_NEWNS|unix.CLONE_NEWIPC, pid)
	const procFlags = unix.MS_RDONLY | unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	p.add("mount(/proc)", unix.SYS_MOUNT, p.text("proc"), p.text("/proc"), p.text("proc"), procFlags)
	for _, path := range revealingProcFiles() {
		p.add("mount("+path+")", unix.SYS_MOUNT, p.text(os.DevNull), p.text(path), 0, unix.MS_BIND)
	}
	p.add("setns(user)", unix.SYS_SETNS, n.User.Fd(), unix.CLONE_NEWUSER)
}

// revealingProcFiles returns the files of /proc that tell of the host's settings, keys, processes
// or memory, to anyone or to root with no capability.
var revealingProcFiles = sync.OnceValue(func() []string {
	return expand([]string{"/proc/cmdline", "/proc/keys", "/proc/timer_list", "/proc/vmallocinfo", "/proc/kpage*"})
})

// text returns the address of a constant as a C string.
func (p *plan) text(s string) uintptr { return pin(p, &append([]byte(s), 0)[0]) }

// dieWithParent has the process killed when the thread that started it ends. A lifeline cannot do
// that: the first process of a PID namespace ignores its signal.
func (p *plan) dieWithParent() {
	p.add("setsid", unix.SYS_SETSID)
	p.add("prctl(PR_SET_PDEATHSIG)", unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL))
}

// underInit returns a command that runs cmd as the child of a shell. As the first process of its
// namespace, cmd itself would ignore its own signals and be left with every orphan.
//
// The shell first waits for a line on descriptor 3. That shows that this process was still alive
// after [plan.dieWithParent]. Its own remarks, such as "Killed", are dropped.
func underInit(cmd Command) Command {
	const script = `read -r _ <&3 || exit; exec 3>&2 2>/dev/null; (exec "$@" 2>&3 3>&-); exit`
	cmd.Args = slices.Concat([]string{"sh", "-c", script, "sh", cmd.Path}, cmd.Args[1:])
	cmd.Path = "/bin/sh"
	return cmd
}

// runToEnd runs a plan that starts no program.
func (p *plan) runToEnd() error {
	pid, err := p.run()
	if err == nil {
		_, _, err = wait(pid)
	}
	return err
}

// tryIsolating fails if a security module or a container keeps programs from starting in n.
func tryIsolating(n *bubblewrap.Namespaces) error {
	p := newPlan(new(int32))
	p.isolate(n, new(int32))
	return p.runToEnd()
}

// sealDevices makes the mounts of the devices read-only. They are the host's own, and root needs no
// capability to change their modes. They can still be written.
func sealDevices(n *bubblewrap.Namespaces) error {
	p := newPlan(new(int32))
	p.enter(n)
	readOnly := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	entries, err := os.ReadDir(n.HostPath("/dev"))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := "/dev/" + entry.Name()
		info, err := os.Lstat(n.HostPath(path))
		if err != nil {
			return err
		}
		if info.Mode()&os.ModeDevice != 0 {
			p.add("mount_setattr", unix.SYS_MOUNT_SETATTR, n.Root.Fd(), p.text("."+path), 0, pin(p, readOnly), unsafe.Sizeof(*readOnly))
		}
	}
	return p.runToEnd()
}

// Listen listens on an address of the room's own loopback.
func (r *Room) Listen(address netip.AddrPort) (net.Listener, error) {
	if r.namespaces == nil {
		return nil, r.whyShared
	}
	family, local := socketAddress(address)
	p := newPlan(new(int32))
	p.enter(r.namespaces)
	opening := p.add("socket", unix.SYS_SOCKET, family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC) // descriptors are shared
	if err := p.runToEnd(); err != nil {
		return nil, err
	}
	fd := int(p.steps[opening].result)
	if fd == 0 {
		return nil, errors.New("the process that opens the socket was killed")
	}
	socket := os.NewFile(uintptr(fd), "listener")
	defer socket.Close()
	if err := unix.Bind(fd, local); err != nil {
		return nil, os.NewSyscallError("bind", err)
	}
	if err := unix.Listen(fd, syscall.SOMAXCONN); err != nil {
		return nil, os.NewSyscallError("listen", err)
	}
	return net.FileListener(socket)
}

func socketAddress(address netip.AddrPort) (family uintptr, local unix.Sockaddr) {
	addr := address.Addr().Unmap()
	if addr.Is4() {
		return unix.AF_INET, &unix.SockaddrInet4{Addr: addr.As4(), Port: int(address.Port())}
	}
	return unix.AF_INET6, &unix.SockaddrInet6{Addr: addr.As16(), Port: int(address.Port())}
}
