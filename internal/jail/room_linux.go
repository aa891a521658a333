//go:build amd64 || arm64

package jail

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe/internal/jail/bubblewrap"
)

// A Room is the confinement of those programs of a workspace that may read the same paths.
// It is made once, and is safe for concurrent use.
type Room struct {
	workspace *Workspace
	env       []string
	ruleset   int

	// Without namespaces, a room has the jail's seccomp filter, and so no socket at all.
	namespaces *bubblewrap.Namespaces
	whyShared  error // why it has none
}

// NewRoom returns a room with namespaces of its own if they can be had, and otherwise one that
// Landlock and seccomp alone confine. The caller closes it once its processes have ended.
func (w *Workspace) NewRoom(extras Extras) (*Room, error) {
	host := w.survey(extras)
	for _, path := range extras.Paths {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil || !host.view.Shows(resolved) {
			return nil, fmt.Errorf("%s cannot be made readable: a workspace never shows its original, the home or the temporary directory", path)
		}
	}
	room, whyShared := w.newIsolatedRoom(host)
	if whyShared == nil {
		return room, nil
	}
	ruleset, err := newSharedRuleset(w.writable(), append(host.view.WholeTrees(), w.Scripts()))
	if err != nil {
		return nil, fmt.Errorf("cannot make the Landlock rules: %w", err)
	}
	env := append(host.env, "TMPDIR="+w.Temp) //nolint:gocritic // host is not used again
	return &Room{workspace: w, env: env, ruleset: ruleset, whyShared: whyShared}, nil
}

func (w *Workspace) newIsolatedRoom(host survey) (*Room, error) {
	layout := w.layout(host)
	namespaces, err := bubblewrap.Build(layout)
	if err != nil {
		return nil, err
	}
	ruleset, err := newIsolatedRuleset(namespaces, layout)
	if err != nil {
		namespaces.Close()
		return nil, fmt.Errorf("cannot make the Landlock rules: %w", err)
	}
	r := &Room{workspace: w, env: append(host.env, "TMPDIR=/tmp"), ruleset: ruleset, namespaces: namespaces}
	if err := errors.Join(sealDevices(namespaces), tryIsolating(namespaces)); err != nil {
		r.Close()
		return nil, fmt.Errorf("bubblewrap's namespaces cannot be entered: %w", err)
	}
	return r, nil
}

// layout keeps the copy at the path that the host has for it, so that a path which a program
// prints is one that the file tools take.
func (w *Workspace) layout(host survey) bubblewrap.Layout {
	layout := bubblewrap.Layout{
		View:     host.view,
		Symlinks: host.aliases,
		ReadOnly: map[string]string{w.Scripts(): w.Scripts()},
		Writable: map[string]string{
			w.Copy:     w.Copy,
			w.Home:     w.Home,
			"/tmp":     w.Temp,
			"/var/tmp": w.Temp,
			"/dev/shm": w.path(shmName),
		},
	}
	layout.UID, layout.GID = idsInside()
	for name := range w.etcFiles() {
		layout.ReadOnly["/etc/"+name] = w.path(etcName, name)
	}
	return layout
}

// WhyShared returns nil if the room has namespaces of its own, and otherwise the reason.
func (r *Room) WhyShared() error { return r.whyShared }

// Start is like [Cell.Start]. Of spec it takes the limits, with Scratch for the whole workspace.
func (r *Room) Start(spec Spec, cmd Command) (*Process, error) {
	for i, file := range cmd.Stdio {
		if r.namespaces == nil || isPipe(file) {
			continue
		}
		// This is the host's /dev/null, whose mode root could change through the descriptor.
		null, err := os.OpenFile(r.namespaces.HostPath(os.DevNull), os.O_RDWR, 0)
		if err != nil {
			return nil, err
		}
		defer null.Close()
		cmd.Stdio[i] = null
	}
	cell := &Cell{uid: sameUser, room: r, diskAtStart: r.workspace.disk.atStart(spec.Scratch)}
	return cell.Start(spec, cmd)
}

// Close releases the room.
func (r *Room) Close() {
	_ = unix.Close(r.ruleset)
	if r.namespaces != nil {
		r.namespaces.Close()
	}
}
