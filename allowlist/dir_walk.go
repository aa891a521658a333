package allowlist

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxLinks = 40  // as on Linux
	maxSteps = 512 // parts in a name and in the links that it passes through
)

// What a walk found where it stands.
type found uint8

const (
	aFolder found = iota
	aFile
	nothing
)

// A walk resolves one name from the root, a part at a time. It judges each part
// before looking at it, so it never examines what is outside the root or denied.
type walk struct {
	rules *dirRules
	name  string // for refusals

	mayDangle bool // the last part may be a link that leads nowhere
	dangling  bool // the walk met such a link

	at, folded   []string // where it stands; no part of this is a link
	found        found
	hardLinked   bool // what was found is a file with more than one name
	links, steps int
}

func (w *walk) resolve() (Path, error) {
	wantFolder := strings.HasSuffix(w.name, "/") || strings.HasSuffix(w.name, "/.")
	parts, err := w.begin(w.name)
	if err != nil {
		return Path{}, err
	}
	w.name = join(parts)
	return w.through(parts, wantFolder)
}

// through walks the rest of the way, and judges where it ends.
func (w *walk) through(parts []string, wantFolder bool) (Path, error) {
	var entry []string
	for i, part := range parts {
		entry = append(append(entry[:0], w.at...), part)
		err := w.step(part)
		switch {
		case w.dangling && w.mayDangle && i == len(parts)-1: // the link itself is what is judged
			w.at = entry
			w.found = aFile
		case err != nil:
			return Path{}, err
		}
		if part == ".." {
			entry = append(entry[:0], w.at...)
		}
	}

	folder := w.found == aFolder || w.found == nothing && wantFolder
	switch {
	case !folder && w.rules.deniesAsFile(w.at), !folder && w.links > 0 && w.rules.deniesAsFile(entry):
		return Path{}, w.denied()
	case !w.rules.allows(entry, folder) || !w.rules.allows(w.at, folder):
		return Path{}, w.notAllowed()
	case wantFolder && !folder:
		return Path{}, w.refuse(sinksafe.CodeFileType, "is not a folder")
	}
	p := Path{by: w.rules, name: w.name, entry: join(entry), target: join(w.at), folder: folder, dangling: w.dangling}
	if w.hardLinked {
		return w.judgeOtherNames(p)
	}
	return p, nil
}

// judgeOtherNames holds a file to the rules for each of its hard links inside the root.
func (w *walk) judgeOtherNames(p Path) (Path, error) {
	names, err := w.rules.hardLinks.GuardedNames(w.rules.onHost(p.target))
	if errors.Is(err, fsroot.ErrTooManyEntries) {
		return Path{}, w.refuse(sinksafe.CodeTooLarge, "has hard links, and the top folder holds too many files to look for them; use another file")
	}
	if err != nil {
		return Path{}, w.failed(err)
	}
	for _, name := range names {
		parts := split(name)
		if w.rules.deniesFile(parts) {
			return Path{}, w.refuse(sinksafe.CodePathDenied, "is a hard link to a file that is not available; use another file")
		}
		if w.rules.protects(parts) {
			p.linkedToProtected = true
		}
	}
	return p, nil
}

// begin returns the parts to walk for a name or a link's target. If that is
// absolute, it also moves the walk to the root.
func (w *walk) begin(name string) ([]string, error) {
	parts := split(name)
	if !isAbs(name) {
		return parts, nil
	}
	parts, inside := w.rules.trimRoot(parts)
	if !inside {
		return nil, w.outside()
	}
	w.at, w.folded = w.at[:0], w.folded[:0]
	return parts, nil
}

func (w *walk) step(part string) error {
	w.steps++
	switch {
	case w.found == aFile:
		return w.refuseIfAllowed(sinksafe.CodeFileType, "goes through something that is not a folder")
	case w.steps > maxSteps || w.links > maxLinks || len(w.at) == maxNameDepth && part != "..":
		return w.refuse(sinksafe.CodeTooDeep, "is over the limit of 64 levels or 40 links")
	case part == ".." && len(w.at) == 0:
		return w.outside()
	case part == "..":
		w.up()
	case len(part) > maxPartBytes:
		return refuse.TooLarge("a part of the name", maxPartBytes)
	case runtime.GOOS == "windows" && (!filepath.IsLocal(part) || windowsAlias.MatchString(part)):
		return w.refuse(sinksafe.CodeInvalidPath, "is a device, a stream or a short name")
	default:
		w.at = append(w.at, part)
		w.folded = append(w.folded, foldPart(part))
		if w.rules.deniesStep(w.at, w.folded) {
			return w.denied()
		}
	}
	return w.look()
}

// windowsAlias matches the other names that Windows gives a file, such as GIT~1.
var windowsAlias = regexp.MustCompile(`:|^[^.]{1,6}~[0-9]+(\.|$)|[. ]$`)

// look finds out what is where the walk stands, and follows it if it is a link.
func (w *walk) look() error {
	full := w.rules.onHost(join(w.at))
	switch info, err := os.Lstat(full); {
	case errors.Is(err, fs.ErrNotExist):
		w.found = nothing
	case err != nil:
		return w.failed(err)
	case info.IsDir():
		w.found = aFolder
	case info.Mode().IsRegular():
		w.found = aFile
		w.hardLinked = fsroot.HasOtherNames(info)
	case info.Mode().Type() == fs.ModeSymlink:
		return w.follow(full)
	default:
		return w.refuseIfAllowed(sinksafe.CodeFileType, "is not a regular file or a folder")
	}
	return nil
}

func (w *walk) follow(link string) error {
	target, err := os.Readlink(link)
	if err != nil {
		return w.failed(err)
	}
	w.links++
	w.up()
	parts, err := w.begin(target)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err := w.step(part); err != nil {
			return err
		}
		if w.found == nothing {
			w.dangling = true
			return w.refuse(sinksafe.CodeFileType, "is a link that leads nowhere")
		}
	}
	return nil
}

func (w *walk) up() {
	w.at, w.folded, w.found = w.at[:len(w.at)-1], w.folded[:len(w.at)-1], aFolder
}

func (w *walk) refuse(code, reason string) error {
	r := refuse.New(code, "%s %s", refuse.Quote(w.name), reason)
	r.Detail = "stopped at " + filepath.Join(w.rules.root, join(w.at))
	return r
}

func (w *walk) outside() error {
	r := refuse.New(sinksafe.CodeOutsideRoot, "the name leads outside the allowed folder; use one that is relative to it and stays inside")
	r.Detail = refuse.Clip(w.name, 200) + " leaves " + w.rules.root
	return r
}

func (w *walk) denied() error {
	return w.refuse(sinksafe.CodePathDenied, "is not available; use another file")
}

func (w *walk) notAllowed() error {
	return w.refuse(sinksafe.CodePathDenied,
		"is not allowed; files must match "+refuse.List(w.rules.allowText)+", and a new folder's name must end in /")
}

// refuseIfAllowed says what kind of file is here only if the model may know of it.
func (w *walk) refuseIfAllowed(code, reason string) error {
	if !w.rules.allows(w.at, false) {
		return w.notAllowed()
	}
	return w.refuse(code, reason)
}

// failed replaces the host's path in an I/O error with the model's name.
func (w *walk) failed(err error) error {
	return &fs.PathError{Op: "check", Path: refuse.Clip(w.name, 200), Err: errors.Unwrap(err)}
}

// onHost returns the path of a resolved name. Both are clean, so it spares the cost of
// filepath.Join on every step.
func (r *dirRules) onHost(name string) string {
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(r.root, separator) + separator + filepath.FromSlash(name)
}

// trimRoot takes the parts of an absolute name.
func (r *dirRules) trimRoot(parts []string) (rest []string, inside bool) {
	for _, root := range r.spellings {
		if len(parts) >= len(root) && slices.Equal(parts[:len(root)], root) {
			return parts[len(root):], true
		}
	}
	return nil, false
}

func isAbs(name string) bool {
	return strings.HasPrefix(filepath.ToSlash(name), "/") || filepath.VolumeName(name) != ""
}

func join(parts []string) string {
	if len(parts) == 0 {
		return "."
	}
	return strings.Join(parts, "/")
}
