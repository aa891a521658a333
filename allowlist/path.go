package allowlist

import (
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Path is the proof that a [Dir] accepted a name. It records where the name led
// when it was checked. sink.Files goes there and follows no link on the way, so
// a link that appears in between is refused.
//
// Its names are relative to the root and use forward slashes.
type Path struct {
	by                  *dirRules
	name, entry, target string
	folder, dangling    bool
	linkedToProtected   bool // another hard link to the file may not be changed
}

// Policy returns the policy that accepted p.
func (p Path) Policy() Dir { return Dir{p.by} }

// String returns the name as the model gave it, but for a leading root, "./" and
// extra slashes.
func (p Path) String() string { return p.name }

// Entry returns where the name's last part is, with the folders before it resolved.
// It differs from Target only if that part is a link.
func (p Path) Entry() string { return p.entry }

// Target returns where the name leads, with every link resolved.
func (p Path) Target() string { return p.target }

// IsDir reports whether p was accepted as a folder: it is one, or it does not
// exist and its name ends in a slash. Such a proof does not cover a file.
func (p Path) IsDir() bool { return p.folder }

// IsDangling reports whether p is a link that leads nowhere, as [Dir.CheckEntry] accepts.
// Its Target is then the link itself.
func (p Path) IsDangling() bool { return p.dangling }

// Writable returns a rejection if the policy lets p be read but not changed.
func (p Path) Writable() error {
	if p.by == nil {
		return refuse.Zero()
	}
	if p.linkedToProtected || p.anyName(p.by.protects) {
		return refuse.New(sinksafe.CodePathDenied,
			"%s can be read but not changed, since other programs run it without being asked; tell the user what to change", refuse.Quote(p.name))
	}
	return nil
}

// writableByProgram is stricter than Writable, since a program can put a whole directory
// under a name, or a file into the directory that it is given.
func (p Path) writableByProgram() error {
	err := p.Writable()
	if err != nil {
		return err
	}
	if p.anyName(p.by.leadsToGuarded) {
		return refuse.New(sinksafe.CodePathDenied, "%s cannot be given to a program as a whole; name something inside it", refuse.Quote(p.name))
	}
	return nil
}

// anyName tests the parts of the name as it was given, and as it resolves.
func (p Path) anyName(test func(parts []string) bool) bool {
	for _, name := range slices.Compact([]string{p.name, p.entry, p.target}) {
		if test(split(name)) {
			return true
		}
	}
	return false
}
