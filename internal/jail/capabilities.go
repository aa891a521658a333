//go:build linux && (amd64 || arm64)

package jail

import (
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// capabilities are a thread's sets, in the kernel's form.
type capabilities [2]unix.CapUserData

// capabilityHeader names the calling thread, for capget(2) and capset(2).
func capabilityHeader() *unix.CapUserHeader {
	return &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
}

func heldCapabilities() (capabilities, error) {
	var held capabilities
	err := unix.Capget(capabilityHeader(), &held[0])
	if err != nil {
		return held, fmt.Errorf("capget: %w", err)
	}
	return held, nil
}

// has reports whether a capability, which must be one of the first 32, is in effect.
func (c capabilities) has(capability int) bool { return c[0].Effective&(1<<capability) != 0 }

// rootNeeds are what it takes to run a program as another user. Docker grants them all by default.
var rootNeeds = []struct {
	capability int
	name, job  string
}{
	{unix.CAP_KILL, "CAP_KILL", "stop it"},
	{unix.CAP_SETUID, "CAP_SETUID", "change its user"},
	{unix.CAP_SETGID, "CAP_SETGID", "change its groups"},
	{unix.CAP_SETPCAP, "CAP_SETPCAP", "let it read root's programs"},
	{unix.CAP_CHOWN, "CAP_CHOWN", "give it a scratch directory"},
	{unix.CAP_DAC_OVERRIDE, "CAP_DAC_OVERRIDE", "reach its files"},
	{unix.CAP_FOWNER, "CAP_FOWNER", "remove its files"},
}

// checkRoot names every capability that root lacks.
func checkRoot(held capabilities) error {
	var missing []string
	for _, need := range rootNeeds {
		if !held.has(need.capability) {
			missing = append(missing, need.name+" to "+need.job)
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("root runs a jailed program as another user, and lacks %s; grant that, or run as an ordinary user, who needs no capability", strings.Join(missing, ", "))
}

// asUser runs f with the cell's user as this thread's owner of files. That opens the
// program's entries in /proc without CAP_SYS_PTRACE, which Docker withholds, and takes
// away root's right to change the files of others. If it cannot read this thread's
// capabilities, it does not run f.
func (c *Cell) asUser(f func()) {
	if c.uid == sameUser {
		f()
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	held, err := heldCapabilities()
	if err != nil {
		return
	}
	header := capabilityHeader()
	defer func() {
		_ = unix.Setfsuid(unix.Geteuid())
		_ = unix.Setfsgid(unix.Getegid())
		_ = unix.Capset(header, &held[0])
	}()
	_ = unix.Setfsgid(c.uid)
	_ = unix.Setfsuid(c.uid)
	// That has cleared the capabilities over files, but /proc wants all that the program has.
	const changeOthersFiles = 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID | 1<<unix.CAP_CHOWN
	reading := held
	reading[0].Effective &^= changeOthersFiles
	_ = unix.Capset(header, &reading[0])
	f()
}
