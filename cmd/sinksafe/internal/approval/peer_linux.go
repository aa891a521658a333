package approval

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// checkPeer refuses a process that descends from this one. That is an upstream, or a command that
// the model had an upstream run.
func checkPeer(conn net.Conn) error {
	pid, err := peerOf(conn)
	for err == nil && pid > 0 {
		pid, err = parentOf(pid)
		if pid == os.Getpid() {
			return errors.New("a program that the gateway has started cannot answer; use another terminal")
		}
	}
	// With hidepid, /proc does not show the whole line, and then only the socket's directory guards.
	isHiddenAncestor := errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission)
	if isHiddenAncestor {
		return nil
	}
	return err
}

// peerOf returns 0 for a process outside this one's PID namespace.
func peerOf(conn net.Conn) (pid int, err error) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var credentials *unix.Ucred
	controlErr := raw.Control(func(fd uintptr) {
		credentials, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err := errors.Join(controlErr, err); err != nil {
		return 0, err
	}
	if err := unix.Kill(int(credentials.Pid), 0); credentials.Pid != 0 && errors.Is(err, unix.ESRCH) {
		return 0, errors.New("the program that answered has ended")
	}
	return int(credentials.Pid), nil
}

func parentOf(pid int) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "\nPPid:")
	parent, _, _ := strings.Cut(rest, "\n")
	return strconv.Atoi(strings.TrimSpace(parent))
}
