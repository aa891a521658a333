package weburl

import (
	"strings"

	"github.com/sinksafe/sinksafe/internal/typo"
)

// A loosePath is a path as the most lenient of servers and proxies, taken together, read it.
// They decode it more than once, take a backslash for a slash, merge slashes, ignore letter
// case and Unicode form, and drop a segment's ;parameters and its final dots and spaces.
type loosePath struct {
	segments []string
	climbs   bool // it has a .. in some spelling
	// hasOpenParameter is set if a ;parameter may or may not end at an escaped slash.
	hasOpenParameter bool
}

var (
	// olderEscapes are the %uXXXX of IIS, and overlong UTF-8.
	olderEscapes = strings.NewReplacer("%u00", "%", "%U00", "%", "\xc0\xae", ".", "\xc0\xaf", "/", "\xc1\x9c", "/")
	looseBytes   = strings.NewReplacer(`\`, "/", "+", " ", "\x00", ";", "?", ";", "#", ";", "::", ";")
)

// readLoosely fails on a path that is escaped more often than it decodes.
func readLoosely(raw string) (path loosePath, ok bool) {
	decoded := raw
	for range maxDecodings {
		decoded = olderEscapes.Replace(Unescape(decoded))
	}
	if Unescape(decoded) != decoded {
		return path, false
	}
	// Before folding, which drops a NUL, and after it, which can make a backslash.
	decoded = looseBytes.Replace(typo.Fold(looseBytes.Replace(decoded)))
	hasHiddenSlash := strings.Count(decoded, "/") != strings.Count(raw, "/")
	path.hasOpenParameter = hasHiddenSlash && strings.Contains(decoded, ";")
	for segment := range strings.SplitSeq(decoded, "/") {
		segment, _, _ = strings.Cut(segment, ";")
		name := strings.TrimSpace(strings.TrimRight(segment, ". \t"))
		if name != "" {
			path.segments = append(path.segments, name)
		} else if strings.Contains(segment, "..") {
			path.climbs = true
		}
	}
	return path, true
}
