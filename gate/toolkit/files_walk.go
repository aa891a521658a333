package toolkit

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
)

// dependencyDirectories hold what a package manager or a tool has put there. They would crowd
// the project's own files out of a search, so it enters one only if the model names it.
var dependencyDirectories = []string{
	"node_modules", "bower_components", "vendor", ".yarn", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".turbo",
	".venv", "venv", "site-packages", "__pycache__", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache",
	".gradle", ".terraform", ".hg", ".svn", ".jj",
}

// maxGlobAlternatives bounds the time of a match, which tries each way to choose among braces.
const maxGlobAlternatives = 1024

// A fileGlob is a model's pattern for names. The empty one matches every name.
type fileGlob string

func parseFileGlob(pattern string) (fileGlob, error) {
	switch {
	case !doublestar.ValidatePattern(pattern):
		return "", gate.Failf("the glob has a bracket or a brace that is not closed; put a backslash before one that is part of a name")
	case strings.HasPrefix(pattern, "/"), slices.Contains(strings.Split(pattern, "/"), ".."):
		return "", gate.Failf("a glob cannot start with / or hold ..; give the folder to search as path")
	case strings.HasPrefix(pattern, "!"):
		return "", gate.Failf("a glob cannot be negated; say which files to search")
	}
	alternatives := 1
	for group := range strings.SplitSeq(pattern, "{") {
		alternatives *= strings.Count(group, ",") + 1
		if alternatives > maxGlobAlternatives {
			return "", gate.Failf("the glob has too many alternatives in braces; use fewer")
		}
	}
	return fileGlob(strings.TrimPrefix(pattern, "./")), nil
}

// globFrom reads a glob for a search of top. An absolute one must start with that directory.
func (t *fileTools) globFrom(top allowlist.Path, pattern string) (fileGlob, error) {
	absoluteTop := path.Join(filepath.ToSlash(t.dir.Root()), top.String())
	relative := strings.TrimPrefix(pattern, absoluteTop+"/")
	return parseFileGlob(relative)
}

// bracketEscaper makes each opening bracket a plain character, and leaves escapes as they are.
var bracketEscaper = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `[`, `\[`)

// matches also takes the pattern as a plain name, and its brackets as parts of a name, for one
// such as app/[id]/*.tsx.
func (g fileGlob) matches(name string) bool {
	if g == "" || string(g) == name || doublestar.MatchUnvalidated(string(g), name) {
		return true
	}
	if !strings.Contains(name, "[") {
		return false
	}
	return doublestar.MatchUnvalidated(bracketEscaper.Replace(string(g)), name)
}

// plainEnding returns text that every match ends in, such as .go. To test for it is much quicker than a match.
func (g fileGlob) plainEnding() string {
	lastSpecial := strings.LastIndexAny(string(g), `*?[]{}\/`)
	return string(g[lastSpecial+1:])
}

// mayMatchBelow reports false only if nothing in a directory can match.
func (g fileGlob) mayMatchBelow(directory string) bool {
	segments := strings.Split(string(g), "/")
	for i, part := range strings.Split(directory, "/") {
		segment := fileGlob(segments[i])
		maySpanParts := g == "" || segment == "**" || !doublestar.ValidatePattern(segments[i]) // braces around a slash
		if maySpanParts {
			return true
		}
		if i == len(segments)-1 || !segment.matches(part) {
			return false
		}
	}
	return true
}

// names reports whether the pattern spells a directory's name out.
func (g fileGlob) names(directory string) bool {
	words := strings.FieldsFunc(string(g), func(r rune) bool { return strings.ContainsRune("/{,}", r) })
	return slices.Contains(words, directory)
}

// A search is one call of glob or grep.
type search struct {
	listing
	glob fileGlob

	hasMatchedFile bool

	passedOver []string // the names of the dependency directories that it did not enter
	unreadable int      // files
	endedEarly bool
}

// walk calls visit for each file below top that matches the glob, in the order of their names.
// visit can end it with [fs.SkipAll].
func (t *fileTools) walk(ctx context.Context, s *search, top allowlist.Path, visit func(allowlist.Path) error) error {
	hasVisited := false
	prefix := top.String() + "/"
	ending := s.glob.plainEnding()
	err := t.files.Walk(ctx, capability.FromContext(ctx), top, func(p allowlist.Path, entry fs.DirEntry) error {
		hasVisited = true
		name := strings.TrimPrefix(p.String(), prefix)
		switch {
		case entry.IsDir():
			return s.enter(name, entry.Name())
		case strings.HasSuffix(name, ending) && !p.IsDir() && s.glob.matches(name):
			s.hasMatchedFile = true
			return visit(p)
		}
		return nil
	})
	isAtLimit := sinksafe.Code(err) == sinksafe.CodeTooLarge || errors.Is(err, context.DeadlineExceeded)
	if isAtLimit && hasVisited {
		s.endedEarly = true
		return nil
	}
	return t.explain(top, err)
}

// enter returns [fs.SkipDir] for a directory that is not to be searched.
func (s *search) enter(name, lastPart string) error {
	if !s.glob.mayMatchBelow(name) {
		return fs.SkipDir
	}
	if !slices.Contains(dependencyDirectories, lastPart) || s.glob.names(lastPart) {
		return nil
	}
	if !slices.Contains(s.passedOver, lastPart) {
		s.passedOver = append(s.passedOver, lastPart)
	}
	return fs.SkipDir
}

// show returns the result, with a note for each way in which it may be incomplete.
func (s *search) show(ifEmpty string) string {
	text := s.listing.show(ifEmpty)
	if s.endedEarly {
		text = withNote(text, "cut: there was too much to search; give a smaller folder as path")
	}
	if len(s.passedOver) > 0 {
		text = withNote(text, "not searched: "+strings.Join(s.passedOver, ", ")+"; to search such a folder, name it in path or the glob")
	}
	if s.unreadable > 0 {
		text = withNote(text, "files that could not be searched: "+strconv.Itoa(s.unreadable))
	}
	return text
}
