package bubblewrap

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const buildTimeout = time.Minute

// Namespaces holds the descriptors that keep a set of namespaces in being.
type Namespaces struct {
	// Owner is the user namespace that has rights over the others. User is the one for programs,
	// which lies within it and has none.
	Owner, User         *os.File
	Mount, Network, UTS *os.File

	Root *os.File // the top of the new file system
}

// Build makes the namespaces. Its error says why they cannot be had. The caller closes them.
func Build(layout Layout) (*Namespaces, error) {
	info, infoWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer info.Close()
	defer infoWriter.Close()

	ctx, cancel := context.WithTimeout(context.Background(), buildTimeout)
	defer cancel()
	// The shell says that the mounts are made, and waits for its input to close.
	args := append(layout.arguments(), "--info-fd", "3", "/bin/sh", "-c", "echo; read -r line")
	cmd := exec.CommandContext(ctx, "bwrap", args...) //nolint:gosec // no argument is the model's
	var complaint bytes.Buffer
	cmd.Env = []string{}
	cmd.Stderr = &complaint
	cmd.ExtraFiles = []*os.File{infoWriter}
	cmd.WaitDelay = time.Second
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	ready, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("bubblewrap does not start: %w", err)
	}
	_ = infoWriter.Close()

	namespaces, err := openWhenReady(info, ready)
	_ = input.Close()
	_ = cmd.Wait()
	if err != nil {
		return nil, fmt.Errorf("bubblewrap cannot make namespaces here: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return namespaces, nil
}

// openWhenReady opens the namespaces of the shell that bubblewrap starts.
func openWhenReady(info, ready io.Reader) (*Namespaces, error) {
	var started struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(info).Decode(&started); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(ready, make([]byte, 1)); err != nil {
		return nil, err
	}
	n := new(Namespaces)
	if err := n.open("/proc/" + strconv.Itoa(started.PID) + "/"); err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

func (n *Namespaces) open(process string) error {
	files := map[string]**os.File{"ns/user": &n.User, "ns/mnt": &n.Mount, "ns/net": &n.Network, "ns/uts": &n.UTS, "root": &n.Root}
	for name, file := range files {
		opened, err := os.Open(process + name) //nolint:gosec // in /proc
		if err != nil {
			return err
		}
		*file = opened
	}
	owner, err := unix.IoctlRetInt(int(n.Mount.Fd()), unix.NS_GET_USERNS)
	if err != nil {
		return fmt.Errorf("NS_GET_USERNS: %w", err)
	}
	n.Owner = os.NewFile(uintptr(owner), "owner")
	return nil
}

// HostPath returns the path by which this process reaches a path inside, which must hold no symlink.
func (n *Namespaces) HostPath(inside string) string {
	return "/proc/self/fd/" + strconv.Itoa(int(n.Root.Fd())) + inside
}

// Close lets the namespaces end, once no program or socket is left in them.
func (n *Namespaces) Close() {
	for _, file := range []*os.File{n.Owner, n.User, n.Mount, n.Network, n.UTS, n.Root} {
		_ = file.Close() // which does nothing to nil
	}
}
