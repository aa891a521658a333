package netname

import (
	"strings"

	"github.com/sinksafe/sinksafe/internal/typo"
)

// A loosePath is a path as the most lenient of servers and proxies, taken together, read it.
// They decode it more than once, take a backslash for a slash, merge slashes, ignore letter
// case and Unicode form, and drop a segment's ;parameters and its final dots and spaces.
type loosePath struct {
	segments []string
	// hasDotDot is set if the path has a .. segment in some spelling.
	hasDotDot bool
	// hasAmbiguousParameter is set if a ;parameter may or may not end at an escaped slash.
	hasAmbiguousParameter bool
}

// legacyEscapes decodes the %uXXXX of IIS, and overlong UTF-8.
var legacyEscapes = strings.NewReplacer(
	"%u00", "%",
	"%U00", "%",
	"\xc0\xae", ".",
	"\xc0\xaf", "/",
	"\xc1\x9c", "/", // an overlong backslash
)

// looseDelimiters gives one spelling to the bytes that some server treats alike. Whatever can
// end a segment's name becomes a semicolon.
var looseDelimiters = strings.NewReplacer(
	`\`, "/",
	"+", " ",
	"\x00", ";",
	"?", ";",
	"#", ";",
	"::", ";", // an NTFS stream, as in name::$DATA
)

// readLoosely reports false for a path that is escaped more than maxDecodings times.
func readLoosely(raw string) (loosePath, bool) {
	decoded := raw
	for range maxDecodings {
		decoded = legacyEscapes.Replace(Unescape(decoded))
	}
	if Unescape(decoded) != decoded {
		return loosePath{}, false
	}
	decoded = looseDelimiters.Replace(decoded) // before folding, which drops a NUL
	decoded = typo.Fold(decoded)
	decoded = looseDelimiters.Replace(decoded) // and after it, since it can make a backslash

	hasHiddenSlash := strings.Count(decoded, "/") != strings.Count(raw, "/")
	path := loosePath{hasAmbiguousParameter: hasHiddenSlash && strings.Contains(decoded, ";")}
	for segment := range strings.SplitSeq(decoded, "/") {
		withoutParameters, _, _ := strings.Cut(segment, ";")
		name := strings.TrimSpace(strings.TrimRight(withoutParameters, ". \t"))
		if name != "" {
			path.segments = append(path.segments, name)
		} else if strings.Contains(withoutParameters, "..") {
			path.hasDotDot = true
		}
	}
	return path, true
}
