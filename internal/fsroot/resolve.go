package fsroot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxPartBytes = 255
	maxDepth     = 64
	maxSymlinks  = 40  // as on Linux
	maxLookups   = 512 // the parts of a name, and of the symlinks that it passes through

	// usualDepth is how many parts a resolver keeps without an allocation.
	usualDepth = 8
)

// Check accepts the name of a regular file or a directory, which need not exist yet. It
// follows symlinks as the system would, and every step must stay inside the root and off
// denied names. It reads metadata and symlinks, and opens no file.
func (r *Root) Check(name string) (Path, error) {
	return check(resolver{root: r}, name)
}

// CheckEntry is like [Root.Check], but also accepts a symlink that leads nowhere.
func (r *Root) CheckEntry(name string) (Path, error) {
	return check(resolver{root: r, mayDangle: true}, name)
}

func check(r resolver, name string) (Path, error) {
	if r.root == nil {
		return Path{}, refuse.Zero()
	}
	name = filepath.ToSlash(name)
	err := checkSyntax(name)
	if err != nil {
		return Path{}, err
	}
	r.name = name
	parts, err := r.begin(name)
	if err != nil {
		return Path{}, err
	}
	r.name = join(parts)
	return r.resolve(parts, HasDirectorySuffix(name))
}

// Child checks one part in the directory p. It starts from p's target, so it judges the
// directory that p led to even if p's name now leads elsewhere. Whether or not it accepts the
// part, it returns how many names it looked up.
func (p Path) Child(part string) (child Path, lookups int, err error) {
	r, err := p.resolverAtTarget().forName(p.nameBelow(part))
	if err != nil {
		return Path{}, 0, err
	}
	child, err = r.resolve([]string{part}, false)
	return child, r.lookups, err
}

// descendant is like [Path.Child] for a name of several parts, which may be a dangling symlink.
func (p Path) descendant(name string) (Path, error) {
	r, err := p.resolverAtTarget().forName(p.nameBelow(name))
	if err != nil {
		return Path{}, err
	}
	r.mayDangle = true
	return r.resolve(Split(name), HasDirectorySuffix(name))
}

// resolverAtTarget returns a resolver that is at p's target, and has no name to follow yet.
func (p Path) resolverAtTarget() *resolver {
	position := Split(p.target)
	return &resolver{root: p.root, position: position, folded: fold(position)}
}

// forName returns a copy of r that shares nothing with it, to follow the end of a name.
func (r *resolver) forName(name string) (resolver, error) {
	err := checkText(name)
	if err != nil {
		return resolver{}, err
	}
	return resolver{root: r.root, name: name, position: withRoom(r.position), folded: withRoom(r.folded)}, nil
}

// withRoom returns a copy of parts that can take one more.
func withRoom(parts []string) []string {
	return append(make([]string, 0, len(parts)+1), parts...)
}

// A fileKind is what a resolver found at its position.
type fileKind uint8

const (
	kindDirectory fileKind = iota
	kindFile
	kindMissing
)

// A resolver follows one name, a part at a time. It holds each part to the deny rules before it
// looks the part up, so it never examines what those deny or what is outside the root. The allow
// globs, and the names that are denied only to a file, are judged in finish.
type resolver struct {
	root      *Root
	name      string // the model's, for refusals and for the Path
	mayDangle bool   // the last part may be a symlink that leads nowhere

	listed fs.DirEntry // if a listing has found the next part, what it found

	position []string // the parts from the root to where it is; none is a symlink
	folded   []string // the same parts, folded

	kind         fileKind
	hasHardLinks bool // the file at the position has other names
	isDangling   bool // it stopped in a symlink that leads nowhere

	lookups  int
	symlinks int
}

// begin returns the parts to follow for a name or a symlink's target. If that is absolute,
// it also moves to the root.
func (r *resolver) begin(name string) ([]string, error) {
	parts := Split(name)
	if !IsAbs(name) {
		return parts, nil
	}
	parts, isInside := cutRoot(parts, r.root.spellings)
	if !isInside {
		return nil, r.outside()
	}
	r.position = r.position[:0]
	r.folded = r.folded[:0]
	return parts, nil
}

// resolve follows the parts from the position on, and judges where they end.
func (r *resolver) resolve(parts []string, wantDirectory bool) (Path, error) {
	r.position = slices.Grow(r.position, len(parts))
	r.folded = slices.Grow(r.folded, len(parts))
	entry := make([]string, 0, usualDepth) // where the latest part is, before it is followed as a symlink
	for i, part := range parts {
		if part == ".." && !r.isAtAllowedName() {
			return Path{}, r.notAllowed()
		}
		entry = append(entry[:0], r.position...)
		entry = append(entry, part)
		err := r.step(part)

		isLast := i == len(parts)-1
		if isLast && r.isDangling && r.mayDangle { // the symlink itself is judged, as a file
			r.position = slices.Clone(entry)
			r.kind = kindFile
			break
		}
		if err != nil {
			return Path{}, err
		}
		if part == ".." {
			entry = append(entry[:0], r.position...)
		}
	}
	return r.finish(entry, wantDirectory)
}

// isAtAllowedName reports whether the allow globs cover the position. A name must not back out of
// one that they exclude, since whether that works would tell what is there.
func (r *resolver) isAtAllowedName() bool {
	return len(r.position) == 0 || r.root.rules.allows(r.position, r.kind != kindFile)
}

// step moves by one part.
func (r *resolver) step(part string) error {
	r.lookups++
	if r.kind == kindFile {
		return r.wrongType("goes through something that is not a folder")
	}
	goesTooDeep := len(r.position) == maxDepth && part != ".."
	if goesTooDeep || r.lookups > maxLookups || r.symlinks > maxSymlinks {
		return r.refuse(sinksafe.CodeTooDeep, "is over the limit of 64 levels or 40 links")
	}

	var err error
	if part == ".." {
		err = r.ascend()
	} else {
		err = r.descend(part)
	}
	if err != nil {
		return err
	}
	return r.lookUp()
}

// ascend moves to the parent, unless that is outside the root.
func (r *resolver) ascend() error {
	if len(r.position) == 0 {
		return r.outside()
	}
	parent := len(r.position) - 1
	r.position = r.position[:parent]
	r.folded = r.folded[:parent]
	r.kind = kindDirectory
	return nil
}

// descend moves to a name in the current directory, unless it is denied.
func (r *resolver) descend(part string) error {
	if len(part) > maxPartBytes {
		return refuse.TooLarge("a part of the name", maxPartBytes)
	}
	if runtime.GOOS == "windows" && isSpecialOnWindows(part) {
		return r.refuse(sinksafe.CodeInvalidPath, "is a device, a stream or a short name")
	}
	r.position = append(r.position, part)
	r.folded = append(r.folded, foldPart(part))
	if r.root.rules.deniesLastPart(r.position, r.folded) {
		return r.denied()
	}
	return nil
}

// lookUp finds out what is at the position, and follows it if it is a symlink.
func (r *resolver) lookUp() error {
	if r.listed != nil && r.listed.IsDir() { // lstat would only say so again
		r.listed = nil
		r.kind = kindDirectory
		return nil
	}
	info, err := r.lstat()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.kind = kindMissing
	case err != nil:
		return r.failed(err)
	case info.IsDir():
		r.kind = kindDirectory
	case info.Mode().IsRegular():
		r.kind = kindFile
		r.hasHardLinks = hasHardLinks(info)
	case info.Mode().Type() == fs.ModeSymlink:
		return r.followSymlink()
	default:
		return r.wrongType("is not a regular file or a folder")
	}
	return nil
}

// lstat describes what is at the position, and does not follow a symlink.
func (r *resolver) lstat() (fs.FileInfo, error) {
	listed := r.listed
	if listed == nil {
		return os.Lstat(r.hostPath())
	}
	r.listed = nil // any further step is one of a symlink's
	return listed.Info()
}

func (r *resolver) hostPath() string { return r.root.onHost(join(r.position)) }

// followSymlink takes the steps of a symlink's target, under the same rules as any others.
func (r *resolver) followSymlink() error {
	target, err := os.Readlink(r.hostPath())
	if err != nil {
		return r.failed(err)
	}
	r.symlinks++
	err = r.ascend() // a relative target starts in the symlink's directory
	if err != nil {
		return err
	}
	parts, err := r.begin(target)
	if err != nil {
		return err
	}
	for _, part := range parts {
		err = r.step(part)
		if err != nil {
			return err
		}
		if r.kind == kindMissing {
			r.isDangling = true
			return r.refuse(sinksafe.CodeFileType, "is a link that leads nowhere")
		}
	}
	return nil
}

// finish applies the rules that depend on whether the name is that of a file or a directory.
// They hold for a final symlink's own name, the entry, as well as for where it leads.
func (r *resolver) finish(entry []string, wantDirectory bool) (Path, error) {
	rules := &r.root.rules
	isDir := r.kind == kindDirectory
	if r.kind == kindMissing {
		isDir = wantDirectory
	}
	mayBeSymlink := r.symlinks > 0

	switch {
	case !isDir && rules.deniesOnlyAsFile(r.position):
		return Path{}, r.denied()
	case !isDir && mayBeSymlink && rules.deniesOnlyAsFile(entry):
		return Path{}, r.denied()
	case !rules.allows(entry, isDir), !rules.allows(r.position, isDir):
		return Path{}, r.notAllowed()
	case wantDirectory && !isDir:
		return Path{}, r.refuse(sinksafe.CodeFileType, "is not a folder")
	}

	target := join(r.position)
	path := Path{
		root:       r.root,
		name:       r.name,
		entry:      target,
		target:     target,
		isDir:      isDir,
		isDangling: r.isDangling,
	}
	if !slices.Equal(entry, r.position) {
		path.entry = join(entry)
	}
	if r.hasHardLinks {
		return r.checkHardLinks(path)
	}
	return path, nil
}

// checkHardLinks holds a file to the rules for each of its other names inside the root.
func (r *resolver) checkHardLinks(path Path) (Path, error) {
	names, err := r.root.hardLinks.guardedNames(r.root.onHost(path.target))
	if errors.Is(err, errTooManyEntries) {
		return Path{}, r.refuse(sinksafe.CodeTooLarge, "has hard links, and the top folder holds too many files to look for them; use another file")
	}
	if err != nil {
		return Path{}, r.failed(err)
	}
	for _, name := range names {
		parts := Split(name)
		if r.root.rules.deniesFile(parts) {
			return Path{}, r.refuse(sinksafe.CodePathDenied, "is a hard link to a file that is not available; use another file")
		}
		if r.root.rules.protects(parts) {
			path.hasReadOnlyLink = true
		}
	}
	return path, nil
}

// refuse shows the model only its own name. Where that led is in the Detail, for the logs.
func (r *resolver) refuse(code, reason string) error {
	rejection := refuse.New(code, "%s %s", refuse.Quote(r.name), reason)
	rejection.Detail = "stopped at " + filepath.Join(r.root.path, join(r.position))
	return rejection
}

func (r *resolver) outside() error {
	rejection := refuse.New(sinksafe.CodeOutsideRoot, "the name leads outside the allowed folder; use one that is relative to it and stays inside")
	rejection.Detail = refuse.Clip(r.name, maxNameInError) + " leaves " + r.root.path
	return rejection
}

func (r *resolver) denied() error {
	return r.refuse(sinksafe.CodePathDenied, "is not available; use another file")
}

func (r *resolver) notAllowed() error {
	globs := refuse.List(r.root.rules.globs.Allow)
	return r.refuse(sinksafe.CodePathDenied, "is not allowed; files must match "+globs+", and a new folder's name must end in /")
}

// wrongType says what kind of file is at the position, but only if the model may know of it.
func (r *resolver) wrongType(reason string) error {
	const isDir = false
	if !r.root.rules.allows(r.position, isDir) {
		return r.notAllowed()
	}
	return r.refuse(sinksafe.CodeFileType, reason)
}

func (r *resolver) failed(err error) error { return PathError("check", r.name, err) }
