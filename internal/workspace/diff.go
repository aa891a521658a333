package workspace

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

const (
	maxDiffBytes = 1 << 20
	noFile       = "/dev/null"
)

// Diff returns a unified diff for a person, in git's form. If it cannot show all, it says so in
// its first line and at each file, and reports false.
func (s *Set) Diff() (text string, isWhole bool) {
	var diff strings.Builder
	notShown := 0
	for _, section := range s.sections() {
		header := visible(section.header())
		if diff.Len()+len(header) > maxDiffBytes {
			notShown++
			continue
		}
		diff.WriteString(header)
		body, isShown := section.bodyForPerson(maxDiffBytes - diff.Len())
		diff.WriteString(body)
		if !isShown {
			notShown++
		}
	}
	if notShown > 0 {
		return fmt.Sprintf("INCOMPLETE: %d of the changes are not shown below.\n%s", notShown, &diff), false
	}
	return diff.String(), true
}

// A section is one "diff --git" of a diff.
type section struct {
	Change
	oldName string
}

// sections shows a name that changes its kind as a removal and an addition, as git does.
func (s *Set) sections() []section {
	byName := map[string]*Change{}
	isImplied := map[string]bool{} // a directory that comes or goes with what is in it
	for _, change := range s.Changes {
		byName[change.Name] = change
		for parent := range parentsOf(change.Name) {
			isImplied[parent] = true
		}
	}
	var sections []section
	add := func(change Change, oldName string) {
		isPlain := change.endsDirectory() || (change.makesDirectory() && change.New.Perm == usualDirectoryPerm)
		if !isPlain || !isImplied[change.Name] {
			sections = append(sections, section{Change: change, oldName: oldName})
		}
	}
	for _, change := range s.Changes {
		switch {
		case change.IsRenamed:
		case change.RenamedFrom != "":
			add(Change{Name: change.Name, Old: byName[change.RenamedFrom].Old, New: change.New}, change.RenamedFrom)
		case change.Old.Kind == Missing, change.New.Kind == Missing, change.Old.Kind == change.New.Kind:
			add(*change, change.Name)
		default:
			add(Change{Name: change.Name, Old: change.Old, oldContent: change.oldContent, oldID: change.oldID, IsConflict: change.IsConflict}, change.Name)
			add(Change{Name: change.Name, New: change.New, newContent: change.newContent, newID: change.newID}, change.Name)
		}
	}
	return sections
}

// The modes that git writes, less the permissions.
const (
	gitFile      = 0o100000
	gitSymlink   = 0o120000
	gitDirectory = 0o040000

	usualDirectoryPerm = 0o755
)

func gitMode(state State) string {
	kinds := map[Kind]uint32{File: gitFile, Symlink: gitSymlink, Directory: gitDirectory}
	return fmt.Sprintf("%06o", kinds[state.Kind]|uint32(state.Perm))
}

func (s section) header() string {
	header := fmt.Sprintf("diff --git %s %s\n", quoteName("a/"+s.oldName), quoteName("b/"+s.Name))
	switch {
	case s.Old.Kind == Missing:
		header += "new file mode " + gitMode(s.New) + "\n"
	case s.New.Kind == Missing:
		header += "deleted file mode " + gitMode(s.Old) + "\n"
	case s.Old.Perm != s.New.Perm:
		header += "old mode " + gitMode(s.Old) + "\nnew mode " + gitMode(s.New) + "\n"
	}
	if s.oldName != s.Name {
		header += "similarity index 100%\nrename from " + quoteName(s.oldName) + "\nrename to " + quoteName(s.Name) + "\n"
	}
	return header
}

func (s section) keepsContent() bool {
	return s.Old.Digest == s.New.Digest && s.Old.Target == s.New.Target
}

func (s section) isBinary() bool {
	return bytes.IndexByte(s.oldContent, 0) >= 0 || bytes.IndexByte(s.newContent, 0) >= 0
}

// labels returns the names for the lines that start with --- and +++.
func (s section) labels() (before, after string) {
	before = quoteName("a/" + s.oldName)
	after = quoteName("b/" + s.Name)
	if s.Old.Kind == Missing {
		before = noFile
	}
	if s.New.Kind == Missing {
		after = noFile
	}
	return before, after
}

// hunks takes a symlink's target for its content, as git does.
func (s section) hunks() string {
	before, after := s.labels()
	return udiff.Unified(before, after, string(s.oldContent)+s.Old.Target, string(s.newContent)+s.New.Target)
}

// bodyForPerson returns what follows the header, within about room bytes.
func (s section) bodyForPerson(room int) (body string, isShown bool) {
	sizes := fmt.Sprintf("%d bytes before, %d after", s.Old.Size, s.New.Size)
	switch {
	case s.IsConflict:
		return "NOT SHOWN: this has changed in the original too, so none of these changes can be applied.\n", false
	case s.keepsContent():
		return "", true
	case s.isBinary():
		before, after := s.labels()
		return fmt.Sprintf("Binary files %s and %s differ (%s)\n", before, after, sizes), true
	}
	hasOldContent := int64(len(s.oldContent)) == s.Old.Size
	mayFit := max(s.New.Size-s.Old.Size, s.Old.Size-s.New.Size) <= int64(room)
	if hasOldContent && mayFit {
		body = visible(s.hunks())
		if len(body) <= room {
			return body, true
		}
	}
	return "NOT SHOWN: this change is too large for the diff (" + sizes + ").\n", false
}

// quoteName quotes a name, as git reads it, unless it is plain.
func quoteName(name string) string {
	isOdd := func(r rune) bool { return !isVisible(r) || r == '"' || r == '\\' }
	if !strings.ContainsFunc(name, isOdd) && utf8.ValidString(name) && !strings.Contains(name, " ") {
		return name
	}
	quoted := []byte{'"'}
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		for _, b := range []byte(name[:size]) {
			if isOdd(r) || r == utf8.RuneError {
				quoted = fmt.Appendf(quoted, `\%03o`, b)
			} else {
				quoted = append(quoted, b)
			}
		}
		name = name[size:]
	}
	return string(quoted) + `"`
}

func isVisible(r rune) bool { return unicode.IsPrint(r) && !invisible.Blank(r) && !invisible.Hides(r) }

// visible spells out all that a terminal would obey or not show, but for tabs and newlines.
func visible(text string) string {
	var shown strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&shown, `\x{%02X}`, text[0])
		case r == '\n', r == '\t', isVisible(r):
			shown.WriteString(text[:size])
		case r == '\r':
			shown.WriteString(`\r`)
		default:
			shown.WriteString(`\u{` + strings.ToUpper(strconv.FormatInt(int64(r), 16)) + `}`)
		}
		text = text[size:]
	}
	return shown.String()
}
