package allowlist

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/sinksafe/sinksafe/internal/glob"
)

// A DirOption changes which names a [Dir] accepts.
//
// Globs have the syntax of [path.Match], and ** stands for any number of folders.
// Allow and deny globs each err toward refusing, and deny wins.
type DirOption struct{ apply func(*dirRules) error }

// WithAllow accepts only the files that match one of the globs, and the folders
// that lead to them. A glob must match the whole name from the root, in the same
// letter case: "*.md" covers the top folder, and "**/*.md" every folder. One that
// ends in a plain name, such as "docs", also covers what is below it.
func WithAllow(globs ...string) DirOption {
	return DirOption{func(r *dirRules) error {
		if len(globs) == 0 {
			return errors.New("WithAllow lists nothing")
		}
		r.allowText = append(r.allowText, globs...)
		return r.add(&r.allow, globs, exactGlob)
	}}
}

// WithDeny refuses the names that match, and what is below them, in any letter
// case or Unicode form. As in .gitignore, a glob with no slash before its end,
// such as "private" or "*.pem", matches at any depth, and any other from the root.
func WithDeny(globs ...string) DirOption {
	return DirOption{func(r *dirRules) error { return r.add(&r.deny, globs, broadGlob) }}
}

// WithUnsafeExempt lifts the default rules, but not [WithDeny], from the names that
// match, such as ".github/workflows" or "testdata/*.pem", and from the directories that
// a glob spells out on the way to them. The globs are read as for [WithAllow].
func WithUnsafeExempt(globs ...string) DirOption {
	return DirOption{func(r *dirRules) error {
		before := len(r.exempt)
		err := r.add(&r.exempt, globs, exactGlob)
		for _, g := range r.exempt[before:] {
			r.exemptParents = append(r.exemptParents, g.NamedParents()...)
		}
		return err
	}}
}

// globs judge a name by its parts.
type globs struct {
	allow, deny, exempt []glob.Glob
	exemptParents       []glob.Glob // the directories on the way to what is exempt
	allowText           []string
}

func (r *dirRules) add(to *[]glob.Glob, patterns []string, parse func(string) (glob.Glob, error)) error {
	for _, pattern := range patterns {
		g, err := parse(pattern)
		if _, inside := r.trimRoot(split(pattern)); inside && isAbs(pattern) && len(r.spellings[0]) > 0 {
			err = errors.New("write it relative to the root")
		}
		if err != nil {
			return fmt.Errorf("glob %q: %w", pattern, err)
		}
		*to = append(*to, g)
	}
	return nil
}

func exactGlob(pattern string) (glob.Glob, error) {
	g, err := glob.Parse(pattern)
	// "*.md" must not let in x.md/run.sh.
	if err == nil && (strings.HasSuffix(pattern, "/") || !strings.ContainsAny(g[len(g)-1], "*?[")) {
		g = g.Tree()
	}
	return g, err
}

func broadGlob(pattern string) (glob.Glob, error) {
	g, err := glob.Parse(pattern)
	if err != nil {
		return nil, err
	}
	g = fold(g)
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		g = slices.Concat(glob.Glob{"**"}, g)
	}
	return g.Tree(), nil
}

func fold(parts []string) []string {
	folded := make([]string, len(parts))
	for i, part := range parts {
		folded[i] = foldPart(part)
	}
	return folded
}

// foldPart gives one spelling to the names that some file system takes as the same:
// they differ in case, Unicode form, invisible characters, or final dots and spaces.
func foldPart(part string) string {
	if utf8.RuneCountInString(part) != len(part) {
		part = norm.NFC.String(cases.Fold().String(norm.NFD.String(strings.Map(visible, strings.ToUpper(part)))))
	}
	return strings.TrimRight(strings.ToLower(part), ". ")
}

func visible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}

func anyMatch(gs []glob.Glob, parts []string) bool {
	return slices.ContainsFunc(gs, func(g glob.Glob) bool { return g.Match(parts) })
}

func (g *globs) allows(parts []string, folder bool) bool {
	if folder && slices.ContainsFunc(g.allow, func(g glob.Glob) bool { return g.MatchBelow(parts) }) {
		return true
	}
	return g.allow == nil || anyMatch(g.allow, parts)
}
