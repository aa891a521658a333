//go:build amd64 || arm64

package jail

import (
	"io/fs"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/jail/toolchain"
	"github.com/sinksafe/sinksafe/internal/jail/view"
	"github.com/sinksafe/sinksafe/internal/searchpath"
)

// buildGlobs name what compilers and package managers need of the system, beside systemGlobs.
var buildGlobs = []string{
	"/lib32", "/usr/lib32", "/usr/*-linux-*", "/usr/local/sbin", "/usr/local/libexec", "/usr/local/include",
	"/etc/alternatives", "/etc/ld.so.conf*", "/etc/os-release", "/etc/debian_version", "/etc/timezone",
	"/etc/protocols", "/etc/services", "/etc/terminfo", "/etc/magic", "/etc/java*", "/etc/php",
	"/etc/maven/m2.conf", "/etc/maven/logging",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/ca-trust", "/etc/crypto-policies",
	"/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage",
}

// A survey is what a room's programs get of the host.
type survey struct {
	view    view.View
	env     []string
	aliases map[string]string // symlinks from where the original would be, into the copy
}

func (w *Workspace) survey(extras Extras) survey {
	home, _ := os.UserHomeDir()
	search := w.searchPath()
	needs := toolchain.Find(home, search.onHost, extras.Programs...)
	goModules := toolchain.GoModules(home)

	system := expand(systemGlobs, buildGlobs)
	shown := slices.Concat(system, needs.Paths, extras.Paths, []string{goModules})
	private := slices.DeleteFunc(homes(), func(path string) bool { return slices.Contains(system, path) })
	hidden := slices.Concat(private, needs.Secrets, socketsInTemporary(shown), temporaryDirs, []string{filepath.Dir(w.Private)})

	env := []string{"HOME=" + w.Home, "LANG=C.UTF-8", "PATH=" + strings.Join(search.inside, ":")}
	return survey{
		view:    view.New(slices.DeleteFunc(shown, isRelative), slices.DeleteFunc(hidden, isRelative), w.Original),
		env:     slices.Concat(env, commonVariables, needs.Env, goVariables(goModules)),
		aliases: search.aliases,
	}
}

// temporaryDirs are those for which a room with namespaces has its own.
var temporaryDirs = []string{"/tmp", "/var/tmp", "/dev/shm"}

// socketsInTemporary returns the sockets below those of paths that are in one of temporaryDirs.
// Landlock lets a program connect to its own there, and so to these too.
func socketsInTemporary(paths []string) []string {
	var sockets []string
	note := func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeSocket {
			sockets = append(sockets, path)
		}
		return nil
	}
	for _, path := range resolveAll(paths) {
		if isWithinAny(temporaryDirs, path) {
			_ = filepath.WalkDir(path, note)
		}
	}
	return sockets
}

func isRelative(path string) bool { return !filepath.IsAbs(path) }

// homes returns the user's home by the environment and by the system, which can differ.
func homes() []string {
	found := []string{os.Getenv("HOME")}
	if account, err := user.Current(); err == nil {
		found = append(found, account.HomeDir)
	}
	return found
}

// goVariables has Go take modules from the host's downloads first, into a cache of the workspace's own.
func goVariables(modules string) []string {
	if modules == "" {
		return nil
	}
	proxy := url.URL{Scheme: "file", Path: modules}
	return []string{"GOPROXY=" + proxy.String() + ",https://proxy.golang.org,direct"}
}

// A searchPath is this process's PATH, as it applies to a workspace.
type searchPath struct {
	inside  []string          // the PATH of programs
	onHost  []string          // the directories whose toolchains they need
	aliases map[string]string // see survey
}

// searchPath takes each directory that is in the original, such as node_modules/.bin, from the copy.
func (w *Workspace) searchPath() searchPath {
	s := searchPath{aliases: map[string]string{}}
	prefixes := w.topDirectories()
	for _, dir := range append(searchpath.Directories(), systemBins...) {
		inside := w.Translate(dir)
		if slices.Contains(s.inside, inside) {
			continue
		}
		s.inside = append(s.inside, inside)
		if inside == dir {
			s.onHost = append(s.onHost, dir)
		} else {
			prefixes = append(prefixes, filepath.Dir(dir))
		}
	}
	// The scripts of a virtual environment name it by its path in the original.
	for _, prefix := range prefixes {
		base := toolchain.BasePython(prefix)
		if base != "" && w.Translate(prefix) != prefix {
			s.onHost = append(s.onHost, base)
			s.aliases[prefix] = w.Translate(prefix)
		}
	}
	return s
}

// topDirectories returns those directly in the original, where a project keeps its virtual environment.
func (w *Workspace) topDirectories() []string {
	var dirs []string
	entries, _ := os.ReadDir(w.Original)
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(w.Original, entry.Name()))
		}
	}
	return dirs
}
