//go:build amd64 || arm64

package jail

import (
	"fmt"
	"os"
	"path/filepath"
)

// A Workspace is what the programs of a [Site] share from call to call. They run in a [Room].
//
// They run as this process's user, even if that is root, so that they and the file tools can
// change each other's files. They have no capability.
type Workspace struct {
	Site
	disk *diskMeter
}

// The directories that a Workspace adds to the site's private one.
const (
	shmName     = "shm"
	scriptsName = "scripts"
	etcName     = "etc"
)

// OpenWorkspace makes the directories, or names what the system lacks.
func OpenWorkspace(site Site) (*Workspace, error) {
	if err := supported(); err != nil {
		return nil, err
	}
	w := &Workspace{Site: site}
	for _, name := range []string{shmName, scriptsName, etcName} {
		if err := os.MkdirAll(w.path(name), 0o700); err != nil {
			return nil, err
		}
	}
	for name, content := range w.etcFiles() {
		if err := os.WriteFile(w.path(etcName, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	w.disk = newDiskMeter(w.writable())
	return w, nil
}

// etcFiles returns the files that stand in for the host's, which tell of its users and its network.
func (w *Workspace) etcFiles() map[string]string {
	uid, gid := idsInside()
	return map[string]string{
		"passwd":        fmt.Sprintf("root:x:0:0::/:/bin/false\nsandbox:x:%d:%d::%s:/bin/sh\n", uid, gid, w.Home),
		"group":         fmt.Sprintf("root:x:0:\nsandbox:x:%d:\n", gid),
		"hosts":         "127.0.0.1 localhost sandbox\n::1 localhost\n",
		"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
	}
}

// idsInside returns the user and the group that programs see themselves as, in namespaces. They are
// never root's, or tar and others would try what only root can do.
func idsInside() (uid, gid int) {
	const firstOrdinaryID = 1000
	if os.Geteuid() == 0 || os.Getegid() == 0 {
		return firstOrdinaryID, firstOrdinaryID
	}
	return os.Geteuid(), os.Getegid()
}

func (w *Workspace) path(parts ...string) string {
	return filepath.Join(w.Private, filepath.Join(parts...))
}

// writable returns the host's directories that programs can change.
func (w *Workspace) writable() []string {
	return []string{w.Copy, w.Home, w.Temp, w.path(shmName)}
}

// Scripts returns a directory that programs can read, and only this process can change.
func (w *Workspace) Scripts() string { return w.path(scriptsName) }
