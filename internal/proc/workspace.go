package proc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/sinksafe/sinksafe/internal/jail"
	"github.com/sinksafe/sinksafe/internal/proxy"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/searchpath"
)

// BuildLimits are the default limits of a program in a workspace. They suit a real build.
var BuildLimits = jail.Spec{
	CPU:       time.Hour,
	Memory:    8 << 30,
	Scratch:   16 << 30,
	Processes: 4096,
}

// A Workspace runs programs in the copy of a directory, call after call. It is safe for concurrent use.
type Workspace struct {
	site    jail.Site
	network *proxy.Config // nil for none

	closed  context.Context // ends when Close is called
	end     context.CancelFunc
	runners sync.WaitGroup

	mu    sync.Mutex
	jail  *jail.Workspace  // nil until a program is to run, so that the files can be used on any system
	rooms map[string]*room // by their extras
}

// A room is a jail.Room with its proxy.
type room struct {
	*jail.Room
	proxy *proxy.Proxy // nil without a network
}

func (r *room) networkVariables() []string {
	if r.proxy == nil {
		return []string{"GOSUMDB=off"} // it cannot be reached, and the only modules are the host's downloads
	}
	return r.proxy.Environment()
}

// NewWorkspace returns a Workspace, which the caller closes. With a network, it fails where
// programs cannot be held to it.
func NewWorkspace(site jail.Site, network *proxy.Config) (*Workspace, error) {
	w := &Workspace{site: site, network: network, rooms: map[string]*room{}}
	w.closed, w.end = context.WithCancel(context.Background())
	if network == nil {
		return w, nil
	}
	if _, err := w.roomFor(jail.Extras{}); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Copy returns the directory that programs start in.
func (w *Workspace) Copy() string { return w.site.Copy }

// NewRunner returns a Runner whose programs are confined to the workspace, and can read spec's
// paths and the toolchains on the PATH too. They start in the copy, unless setting names a directory.
func (w *Workspace) NewRunner(spec jail.Spec, setting Setting) (Runner, error) {
	runner, err := w.open(spec, setting, nil)
	if err != nil {
		return nil, noJail(err)
	}
	return runner, nil
}

// open returns a runner that can also run the programs, which need not be on the PATH.
func (w *Workspace) open(spec jail.Spec, setting Setting, programs []string) (*workspaceRunner, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed.Err() != nil {
		return nil, refuse.WorkspaceClosed()
	}
	found, err := w.roomFor(jail.Extras{Paths: spec.Readable, Programs: programs})
	if err != nil {
		return nil, err
	}
	if setting.Dir == "" {
		setting.Dir = w.site.Copy
	}
	setting.Env = slices.Concat(found.networkVariables(), setting.Env)
	w.runners.Add(1)
	return &workspaceRunner{workspace: w, room: found, spec: spec, setting: setting}, nil
}

// roomFor returns the room for the extras, which it makes the first time.
func (w *Workspace) roomFor(extras jail.Extras) (*room, error) {
	key := fmt.Sprintf("%q", extras)
	if found := w.rooms[key]; found != nil {
		return found, nil
	}
	if w.jail == nil {
		opened, err := jail.OpenWorkspace(w.site)
		if err != nil {
			return nil, err
		}
		w.jail = opened
	}
	confined, err := w.jail.NewRoom(extras)
	if err != nil {
		return nil, err
	}
	served, err := w.startProxy(confined)
	if err != nil {
		confined.Close()
		return nil, err
	}
	w.rooms[key] = &room{Room: confined, proxy: served}
	return w.rooms[key], nil
}

func (w *Workspace) startProxy(confined *jail.Room) (*proxy.Proxy, error) {
	if w.network == nil {
		return nil, nil
	}
	if err := confined.WhyShared(); err != nil {
		return nil, fmt.Errorf("WithNetwork needs namespaces, since Landlock cannot tell one address from another: %w", err)
	}
	return proxy.Start(*w.network, confined.Listen)
}

// Close kills the programs that are running, and waits for their Runners to close.
func (w *Workspace) Close() {
	w.mu.Lock()
	w.end()
	rooms := w.rooms
	w.rooms = nil
	w.mu.Unlock()

	w.runners.Wait()
	for _, r := range rooms {
		r.proxy.Close()
		r.Close()
	}
}

// A workspaceRunner starts the programs of one call in a workspace.
type workspaceRunner struct {
	workspace *Workspace
	room      *room
	spec      jail.Spec
	setting   Setting
}

func (r *workspaceRunner) Start(args []string, dir string, stdio Stdio) (Process, error) {
	found := exec.Command(args[0]) //nolint:gosec // only to look the program up, as the plain Runner does
	if found.Err != nil {
		return nil, found.Err
	}
	process, err := r.room.Start(r.spec, jail.Command{
		Path:  r.workspace.site.Translate(found.Path),
		Args:  args,
		Env:   r.setting.Env,
		Dir:   r.setting.workDir(dir),
		Stdio: [3]*os.File{stdio.In, stdio.Out, stdio.Err},
	})
	if err != nil {
		return nil, err
	}
	return workspaceProcess{Process: process, closed: r.workspace.closed}, nil
}

func (r *workspaceRunner) Close() error {
	r.workspace.runners.Done()
	return nil
}

// A workspaceProcess is killed when its workspace is closed.
type workspaceProcess struct {
	*jail.Process
	closed context.Context
}

func (p workspaceProcess) Wait() (int, error) {
	cancelKill := context.AfterFunc(p.closed, p.Kill)
	exitCode, err := p.Process.Wait()
	if wasKilled := !cancelKill(); wasKilled {
		return exitCode, refuse.WorkspaceClosed()
	}
	return exitCode, err
}

// unlessOnPath returns the program, unless it is in a directory of the PATH.
func unlessOnPath(program string) []string {
	if slices.Contains(searchpath.Directories(), filepath.Dir(program)) {
		return nil
	}
	return []string{program}
}
