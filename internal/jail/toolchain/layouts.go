package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// The parts of an installation that its programs need. The top is never one of them, nor is etc,
// since that is where credentials are kept: credentials.toml, .condarc, etc/npmrc.
var (
	prefixParts  = []string{"bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "pyvenv.cfg", "*-linux-gnu"}
	managerParts = []string{"bin", "libexec", "lib", "versions", "version", "installs", "plugins", "*env.d", "completions"}

	// partsByMarker has more parts for a prefix that holds the marker.
	partsByMarker = map[string][]string{
		"pkg/tool":    {"pkg", "src", "api", "misc", "go.env", "VERSION"},   // Go
		"conda-meta":  {"conda-meta", "condabin", "ssl", "compiler_compat"}, // conda
		"bin/java":    {"conf", "jmods", "jre", "release"},                  // a JDK
		"bin/m2.conf": {"boot", "conf/logging"},                             // Maven
		"Cellar":      {"Cellar", "opt"},                                    // Homebrew
		"bin/volta":   {"tools"},                                            // Volta
	}
)

func isBin(dir string) bool {
	name := filepath.Base(dir)
	return name == "bin" || name == "sbin" || name == "condabin"
}

// isSystemPrefix reports whether every jail shows what is needed of the prefix already.
func isSystemPrefix(prefix string) bool {
	return prefix == "/" || prefix == "/usr" || prefix == "/usr/local"
}

// addInstallation adds what the programs in dir need beside themselves.
func (f *finder) addInstallation(dir string) {
	parent := filepath.Dir(dir)
	switch {
	case strings.HasPrefix(dir, "/nix/store/"):
		f.add("/nix", "store")
	case isSystemPrefix(parent), parent == f.home: // a home's lib and share are not an installation's
	case parent == filepath.Join(f.home, ".local"):
		f.addUserPrefix(parent)
	case filepath.Base(dir) == "shims":
		f.addVersionManager(parent)
	case isBin(dir):
		f.addPrefix(parent)
	}
	if has(dir, "rustup") {
		f.addRustup()
	}
}

func (f *finder) addPrefix(prefix string) {
	f.add(prefix, prefixParts...)
	for marker, parts := range partsByMarker {
		if has(prefix, marker) {
			f.add(prefix, parts...)
		}
	}
	for _, name := range []string{"JAVA_HOME", "GOROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "VOLTA_HOME"} {
		if resolve(os.Getenv(name)) == prefix {
			f.set(name, prefix)
		}
	}
	if base := BasePython(prefix); base != "" {
		f.addDirectory(base)
	}
}

// BasePython returns the directory of the Python that a virtual environment was made from, or ""
// if prefix is not one. A project can write that setting, so it must name a Python.
func BasePython(prefix string) string {
	settings, _ := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg")) //nolint:gosec // on the PATH
	for line := range strings.Lines(string(settings)) {
		name, value, _ := strings.Cut(line, "=")
		base := strings.TrimSpace(value)
		if strings.TrimSpace(name) == "home" && isBin(base) && has(base, "python3") {
			return base
		}
	}
	return ""
}

// addUserPrefix is for ~/.local, whose share holds the data of every application, and keyrings.
func (f *finder) addUserPrefix(prefix string) {
	f.add(prefix, "lib", "libexec", "include")
	if has(prefix, "lib") {
		f.set("PYTHONUSERBASE", prefix) // where pip install --user has put its packages
	}
}

// addVersionManager is for pyenv, rbenv, asdf, mise and the like, whose shims choose a version.
func (f *finder) addVersionManager(root string) {
	f.add(root, managerParts...)
	f.inherit("PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION")
	switch strings.TrimPrefix(filepath.Base(root), ".") {
	case "asdf":
		f.set("ASDF_DATA_DIR", root)
	case "mise":
		f.set("MISE_DATA_DIR", root)
	}
}

func (f *finder) addRustup() {
	root := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(f.home, ".rustup"))
	if resolve(root) == "" {
		return
	}
	f.add(root, "toolchains", "settings.toml", "update-hashes", "downloads", "tmp") // it would try to make the last three
	f.set("RUSTUP_HOME", root)
	f.inherit("RUSTUP_TOOLCHAIN")
}

// GoModules returns the directory in which Go keeps the modules that it has downloaded, laid out
// as a module proxy, or "" if there is none. The rest of Go's cache is left out: its clones of
// repositories can hold credentials.
func GoModules(home string) string {
	gopath, _, _ := strings.Cut(goSetting("GOPATH"), string(os.PathListSeparator))
	gopath = cmp.Or(gopath, filepath.Join(home, "go"))
	cache := cmp.Or(goSetting("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod"))
	return resolve(filepath.Join(cache, "cache", "download"))
}

// goSetting returns a variable of the environment, or else what go env -w has stored for it.
func goSetting(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	config, _ := os.UserConfigDir()
	file := cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env"))
	stored, _ := os.ReadFile(file) //nolint:gosec // the user's own settings
	for line := range strings.Lines(string(stored)) {
		if value, found := strings.CutPrefix(line, name+"="); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
