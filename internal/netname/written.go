package netname

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// A writtenURL is a URL together with its original spelling. A program that is given the
// text, and not the canonical form, may read it differently from a browser.
type writtenURL struct {
	URL
	rawHost string
	rawPath string
}

var leadingZeros = regexp.MustCompile(`(\A|\.)0+([0-9])`)

// legacyIDNA has the settings of IDNA 2003, which Python and Java apply: ß is ss.
var legacyIDNA = idna.New(
	idna.MapForLookup(),
	idna.Transitional(true),
	idna.StrictDomainName(false),
	idna.CheckHyphens(false),
)

// nameWithoutOctal returns the host for a client to which 010 is ten and not eight.
func (w writtenURL) nameWithoutOctal() string {
	if !w.Addr.Is4() {
		return w.Name()
	}
	decimal := leadingZeros.ReplaceAllString(w.rawHost, "$1$2")
	name, _, _ := parseHost(decimal)
	return name
}

// hasAmbiguousAddress reports whether clients differ on the address that the host spells.
func (w writtenURL) hasAmbiguousAddress() bool { return w.nameWithoutOctal() != w.Name() }

// possibleNames returns the hosts, as [URL.Name] spells them, to which some client or network
// could take w.
func (w writtenURL) possibleNames() []string {
	names := []string{w.Name(), w.nameWithoutOctal()}
	if !isASCII(w.rawHost) {
		legacy, _ := legacyIDNA.ToASCII(w.rawHost) // on an error, its best effort is still a reading
		names = append(names, strings.TrimSuffix(legacy, "."))
	}
	for _, embedding := range []ipv4Embedding{ipv4Compatible, nat64, sixToFour} {
		if embedding.network.Contains(w.Addr) {
			names = append(names, embedding.extract(w.Addr).String())
		}
	}
	return names
}

// isSurelyUnder reports whether every server finds the path at or below a prefix of decoded
// segments.
func (w writtenURL) isSurelyUnder(prefix []string) bool {
	if len(prefix) == 0 {
		return true
	}
	// Some servers route a path as it is written, before they resolve its dot segments.
	segments := splitPath(w.rawPath)
	if len(segments) < len(prefix) {
		return false
	}
	for i, want := range prefix {
		if Unescape(segments[i]) != want {
			return false
		}
	}
	return isPlainPath(w.rawPath) || !mayLeaveParent(segments[len(prefix):])
}

// isPlainPath reports whether path has no .. and nothing that could be decoded into one.
func isPlainPath(path string) bool {
	return isASCII(path) && !strings.ContainsAny(path, "%;") && !strings.Contains(path, "..")
}

// mayLeaveParent reports whether the segments could lead, on some server, above the directory
// that they start in.
func mayLeaveParent(segments []string) bool {
	depth := 0
	for _, segment := range segments {
		if Unescape(segment) == ".." {
			depth--
			if depth < 0 {
				return true
			}
			continue
		}
		loose, ok := readLoosely(segment)
		if !ok || loose.hasDotDot {
			return true
		}
		everyServerKeepsIt := len(loose.segments) > 0 && !loose.hasAmbiguousParameter
		if everyServerKeepsIt {
			depth++
		}
	}
	return false
}

// mayBeUnder reports whether some server could find the path at or below a prefix of decoded
// segments.
func (w writtenURL) mayBeUnder(prefix []string) bool {
	if len(prefix) == 0 {
		return true
	}
	path, ok := readLoosely(w.rawPath)
	if !ok {
		return true
	}
	wanted, _ := readLoosely(strings.Join(prefix, "/")) // an unreadable prefix is empty, and so matches
	if path.hasDotDot || path.hasAmbiguousParameter {
		// Servers differ on which segments they drop, but none adds one or changes their order.
		return hasSubsequence(path.segments, wanted.segments)
	}
	return hasPrefix(path.segments, wanted.segments)
}

func hasPrefix(segments, prefix []string) bool {
	return len(segments) >= len(prefix) && slices.Equal(segments[:len(prefix)], prefix)
}

// hasSubsequence reports whether segments has all of wanted, in order but not always adjacent.
func hasSubsequence(segments, wanted []string) bool {
	for _, segment := range segments {
		if len(wanted) > 0 && segment == wanted[0] {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}
