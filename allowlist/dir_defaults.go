package allowlist

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// The default rules see the directories above the root too, so that under a root of
// .github the name workflows/ci.yml is still a workflow. They do not judge those
// directories themselves: the application has chosen to work there.

// A defaultRule judges one folded name in the directory whose parts are parents.
type defaultRule func(parents []string, name string) bool

// theRoot is the index of the root's own name, as the part before a name's first.
const theRoot = -1

// applies reports whether a rule holds for any part of a folded name, from the index first on.
func (r *dirRules) applies(rule defaultRule, folded []string, first int) bool {
	for _, root := range r.foldedRoots {
		whole := slices.Concat(root, folded)
		for i := max(len(root)+first, 0); i < len(whole); i++ {
			if rule(whole[:i], whole[i]) {
				return true
			}
		}
	}
	return false
}

func isDeniedByDefault(parents []string, name string) bool {
	return fsroot.IsTemporary(name) || fsroot.HoldsCredentials(parents, name)
}

// denies reports whether a name is denied, looking for a default rule from the index first on.
func (r *dirRules) denies(parts, folded []string, first int) bool {
	if anyMatch(r.deny, folded) {
		return true
	}
	return r.applies(isDeniedByDefault, folded, first) && !r.lifts(parts)
}

// deniesStep reports whether a name is denied, given that its parent is not.
func (r *dirRules) deniesStep(parts, folded []string) bool {
	if len(r.exempt) > 0 { // the parent may be exempt and this name not
		return r.denies(parts, folded, 0)
	}
	return r.denies(parts, folded, len(folded)-1)
}

// deniesAsFile reports whether a name that a directory may have is denied to a file.
func (r *dirRules) deniesAsFile(parts []string) bool {
	return fsroot.HoldsCredentialsIfFile(foldPart(parts[len(parts)-1])) && !r.lifts(parts)
}

// deniesFile reports whether a file's name is denied, at any of its parts.
func (r *dirRules) deniesFile(parts []string) bool {
	return r.denies(parts, fold(parts), 0) || r.deniesAsFile(parts)
}

// protects reports whether a name may be read but not changed. A root that is itself a
// directory of things to run, such as .vscode, protects all that is in it.
func (r *dirRules) protects(parts []string) bool {
	return r.applies(fsroot.RunsUnasked, fold(parts), theRoot) && !r.lifts(parts)
}

// lifts reports whether the default rules are lifted from a name.
func (r *dirRules) lifts(parts []string) bool {
	return anyMatch(r.exempt, parts) || anyMatch(r.exemptParents, parts)
}

// leadsToGuarded reports whether a name is accepted only as the way to others: it is that
// of a directory such as .github, or of a guarded one in which some names are exempt.
func (r *dirRules) leadsToGuarded(parts []string) bool {
	folded := fold(parts)
	if r.applies(fsroot.LeadsToWhatRuns, folded, len(parts)-1) {
		return !r.exemptsAllIn(parts)
	}
	isGuarded := r.applies(fsroot.RunsUnasked, folded, theRoot) || r.applies(isDeniedByDefault, folded, 0)
	return isGuarded && !anyMatch(r.exempt, parts)
}

// exemptsAllIn reports whether the defaults are lifted from whatever a directory may hold.
func (r *dirRules) exemptsAllIn(parts []string) bool {
	const anyName = "\x00" // only a wildcard matches it
	return anyMatch(r.exempt, slices.Concat(parts, []string{anyName, anyName}))
}

// guards reports whether a file's name is denied or protected.
func (r *dirRules) guards(name string) bool {
	parts := split(name)
	return r.deniesFile(parts) || r.protects(parts)
}
