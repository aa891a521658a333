package fsroot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
	"github.com/sinksafe/sinksafe/internal/fsroot/wellknown"
)

// Globs are the application's own rules, as the options of allowlist.Dir describe them.
type Globs struct {
	Allow  []string // if there are any, a name must match one
	Deny   []string
	Exempt []string // from the default rules
}

// rules judge a name by its parts, relative to the root, without touching the disk.
//
// A name is denied if it may not be used at all, protected if it may be read but not changed,
// and guarded if it is either. What guards a name is matched against its folded parts, and what
// opens one against its exact parts, so that another spelling can only be refused.
type rules struct {
	globs         Globs // as they were written
	allow         []glob
	deny          []glob
	exempt        []glob
	exemptParents []glob     // the directories on the way to what is exempt
	foldedRoots   [][]string // each different spelling of the root
}

func newRules(globs Globs, spellings [][]string) (rules, error) {
	allow, err := parseGlobs(globs.Allow, parseNarrowGlob, spellings)
	if err != nil {
		return rules{}, err
	}
	deny, err := parseGlobs(globs.Deny, parseBroadGlob, spellings)
	if err != nil {
		return rules{}, err
	}
	exempt, err := parseGlobs(globs.Exempt, parseNarrowGlob, spellings)
	if err != nil {
		return rules{}, err
	}

	r := rules{allow: allow, globs: globs, deny: deny, exempt: exempt}
	for _, g := range exempt {
		r.exemptParents = append(r.exemptParents, g.literalParents()...)
	}
	for _, spelling := range spellings {
		r.foldedRoots = append(r.foldedRoots, fold(spelling))
	}
	r.foldedRoots = slices.CompactFunc(r.foldedRoots, slices.Equal)
	return r, nil
}

func parseGlobs(patterns []string, parse func(string) (glob, error), spellings [][]string) ([]glob, error) {
	var globs []glob
	for _, pattern := range patterns {
		g, err := parse(pattern)
		if startsWithRoot(pattern, spellings) { // it would be read from the root, and match nothing
			err = errors.New("write it relative to the root")
		}
		if err != nil {
			return nil, fmt.Errorf("glob %q: %w", pattern, err)
		}
		globs = append(globs, g)
	}
	return globs, nil
}

// startsWithRoot reports whether a pattern spells out the root's own absolute path.
func startsWithRoot(pattern string, spellings [][]string) bool {
	rootIsSlash := len(spellings[0]) == 0
	if rootIsSlash || !IsAbs(pattern) {
		return false
	}
	_, isInside := cutRoot(Split(pattern), spellings)
	return isInside
}

// allows reports whether a name passes the allow globs. A directory passes if it could hold a match.
func (r *rules) allows(parts []string, isDir bool) bool {
	if len(r.allow) == 0 {
		return true
	}
	for _, g := range r.allow {
		if isDir && g.mayMatchBelow(parts) {
			return true
		}
	}
	return anyMatches(r.allow, parts)
}

// deniesLastPart reports whether a name is denied, given that its parent is not.
func (r *rules) deniesLastPart(parts, folded []string) bool {
	if len(r.exempt) > 0 { // the parent may have passed by an exemption that this name lacks
		return r.denies(parts, folded, fromFirstPart)
	}
	return r.denies(parts, folded, len(folded)-1)
}

// denies reports whether a name is denied. It tries the default rules from the index first on.
func (r *rules) denies(parts, folded []string, first int) bool {
	if anyMatches(r.deny, folded) {
		return true
	}
	return r.anyPart(isDeniedByDefault, folded, first) && !r.isExempt(parts)
}

// deniesOnlyAsFile reports whether a file is denied a name that a directory may have, such as kubeconfig.
func (r *rules) deniesOnlyAsFile(parts []string) bool {
	if len(parts) == 0 { // the root itself, if it has been removed
		return false
	}
	last := foldPart(parts[len(parts)-1])
	return wellknown.HoldsCredentialsIfFile(last) && !r.isExempt(parts)
}

// deniesFile reports whether a file's name is denied, at any of its parts.
func (r *rules) deniesFile(parts []string) bool {
	return r.denies(parts, fold(parts), fromFirstPart) || r.deniesOnlyAsFile(parts)
}

// protects reports whether a name may be read but not changed. A root that is itself a
// directory of things to run, such as .vscode, protects all that is in it.
func (r *rules) protects(parts []string) bool {
	return r.anyPart(wellknown.RunsAutomatically, fold(parts), fromRootName) && !r.isExempt(parts)
}

// guardsFile reports whether a file's name is denied or protected.
func (r *rules) guardsFile(parts []string) bool {
	return r.deniesFile(parts) || r.protects(parts)
}

// leadsToGuarded reports whether a name is accepted only as the way to others. It is that of
// a directory such as .github, or of a guarded one in which some names are exempt.
func (r *rules) leadsToGuarded(parts []string) bool {
	folded := fold(parts)
	if r.anyPart(wellknown.LeadsToAutorun, folded, len(parts)-1) {
		return !r.exemptsAllIn(parts)
	}
	protectedByDefault := r.anyPart(wellknown.RunsAutomatically, folded, fromRootName)
	deniedByDefault := r.anyPart(isDeniedByDefault, folded, fromFirstPart)
	return (protectedByDefault || deniedByDefault) && !anyMatches(r.exempt, parts)
}

// isExempt reports whether the default rules are lifted from a name.
func (r *rules) isExempt(parts []string) bool {
	return anyMatches(r.exempt, parts) || anyMatches(r.exemptParents, parts)
}

// exemptsAllIn reports whether the default rules are lifted from whatever a directory may hold.
func (r *rules) exemptsAllIn(parts []string) bool {
	const anyName = "\x00" // only a wildcard matches it
	twoLevelsBelow := slices.Concat(parts, []string{anyName, anyName})
	return anyMatches(r.exempt, twoLevelsBelow)
}

// A defaultRule judges one folded name in the directory whose folded parts are parents.
type defaultRule func(parents []string, name string) bool

func isDeniedByDefault(parents []string, name string) bool {
	return atomicfs.IsTemporary(name) || wellknown.HoldsCredentials(parents, name)
}

// Where anyPart starts, as an index into the parts of a name.
const (
	fromFirstPart = 0
	fromRootName  = -1 // the last part of the root's own path
)

// anyPart reports whether a default rule holds for any part of a name, from the index first on.
//
// The rule gets the directories above the root among its parents, so that under a root of
// .github the name workflows/ci.yml is still a workflow. Those directories are not judged
// themselves, since the application has chosen to work there.
func (r *rules) anyPart(rule defaultRule, folded []string, first int) bool {
	for _, root := range r.foldedRoots {
		whole := slices.Concat(root, folded)
		start := max(len(root)+first, 0)
		for i := start; i < len(whole); i++ {
			if rule(whole[:i], whole[i]) {
				return true
			}
		}
	}
	return false
}
