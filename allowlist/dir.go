package allowlist

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxNameBytes = 4096
	maxPartBytes = 255
	maxNameDepth = 64
)

// A Dir is the policy that accepts names inside one folder.
//
// It judges names, and a hard link by all its names inside the root. It cannot tell
// that an allowed file is a copy or a mount of a denied one, or is what some denied
// symlink leads to.
type Dir struct{ r *dirRules }

type dirRules struct {
	root      string     // absolute, with links resolved
	spellings [][]string // the parts of root, and of the root as it was given
	globs

	foldedRoots [][]string // each different spelling, folded
	hardLinks   fsroot.HardLinks
}

// NewDir returns a policy for the folder root, which must exist and may be a link.
//
// With no options it accepts every name inside the root except .git and the well-known
// homes of credentials, such as .ssh, .netrc and prod.env, at any depth. What other
// programs run without being asked, such as .bashrc, .github/workflows and .mcp.json,
// can be read but not changed. [WithUnsafeExempt] lifts both rules.
func NewDir(root string, opts ...DirOption) (Dir, error) {
	r, err := newDirRules(root, opts)
	if err != nil {
		return Dir{}, fmt.Errorf("allowlist: folder %q: %w", root, err)
	}
	return Dir{r}, nil
}

// MustDir is like [NewDir] but panics on error.
func MustDir(root string, opts ...DirOption) Dir { return must.Get(NewDir(root, opts...)) }

func newDirRules(root string, opts []DirOption) (*dirRules, error) {
	info, err := os.Stat(root) // first, since Abs takes "" for the working folder
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, errors.New("it is not a folder")
	}
	given, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	r := &dirRules{}
	if r.root, err = resolve(root); err != nil {
		return nil, err
	}
	r.spellings = [][]string{split(r.root)}
	if other, err := os.Stat(given); err == nil && os.SameFile(info, other) { // not so after link/..
		r.spellings = append(r.spellings, split(given))
	}
	for _, spelling := range r.spellings {
		r.foldedRoots = append(r.foldedRoots, fold(spelling))
	}
	r.foldedRoots = slices.CompactFunc(r.foldedRoots, slices.Equal)
	r.hardLinks = fsroot.HardLinks{Root: r.root, Guarded: r.guards}
	for _, opt := range opts {
		if err := opt.apply(r); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// resolve finds the folder that the system would. Abs would take .. off the text of $PWD.
func resolve(name string) (string, error) {
	if !isAbs(name) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = working + string(filepath.Separator) + name
	}
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(name)
}

// Root returns the folder's absolute path, with links resolved. It is for the
// program, not for the model.
func (d Dir) Root() string {
	if d.r == nil {
		return ""
	}
	return d.r.root
}

// Check accepts the name of a regular file or a folder, which need not exist yet.
// The name is relative to the root, or absolute under either spelling of it, and
// "." is the root. It is limited to 4096 bytes and 64 levels.
//
// Check follows links as the system would, and every step must stay inside the
// root and off denied names. A link that leads nowhere is refused.
func (d Dir) Check(name string) (Path, error) { return d.check(name, false) }

// CheckEntry is like [Dir.Check], but also accepts the name of a link that leads nowhere.
// It is for a tool that removes files: nothing else can be done with such a link.
func (d Dir) CheckEntry(name string) (Path, error) { return d.check(name, true) }

func (d Dir) check(name string, mayDangle bool) (Path, error) {
	if d.r == nil {
		return Path{}, refuse.Zero()
	}
	name = filepath.ToSlash(name)
	if err := checkSyntax(name); err != nil {
		return Path{}, err
	}
	w := walk{rules: d.r, name: name, mayDangle: mayDangle}
	return w.resolve()
}

// Accept returns the absolute path that name leads to, which makes Dir a
// param.Rule. Since the program that gets it may write there, what other programs
// run is refused. If it names a folder, the program sees all that is in it.
func (d Dir) Accept(name string) (string, error) {
	p, err := d.Check(name)
	if err == nil {
		err = p.writableByProgram()
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(d.r.root, p.target), nil
}

func checkSyntax(name string) error {
	invalid := func(reason string) error {
		return refuse.New(sinksafe.CodeInvalidPath, "the name %s %s", refuse.Quote(name), reason)
	}
	switch {
	case len(name) > maxNameBytes:
		return refuse.TooLarge("the name", maxNameBytes)
	case name == "":
		return invalid(`is empty; use "." for the top folder`)
	case !utf8.ValidString(name), strings.ContainsFunc(name, unicode.IsControl):
		return invalid("has a control character or invalid UTF-8")
	case strings.Contains(name, `\`):
		return invalid("has a backslash; separate folders with /")
	case name == "~", strings.HasPrefix(name, "~/"):
		return refuse.New(sinksafe.CodeOutsideRoot, "~ is not available; use a name relative to the top folder")
	}
	return nil
}

// split returns the parts of a name, without the empty ones and ".".
func split(name string) []string {
	return slices.DeleteFunc(strings.Split(filepath.ToSlash(name), "/"), func(part string) bool {
		return part == "" || part == "."
	})
}
