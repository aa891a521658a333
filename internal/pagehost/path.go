package pagehost

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// These are the dot segments of the URL Standard.
var (
	singleDot = regexp.MustCompile(`\A(?:\.|%2[eE])\z`)
	doubleDot = regexp.MustCompile(`\A(?:\.|%2[eE]){2}\z`)
)

// A segment is a part of a URL's path between slashes.
type segment struct {
	mixed
	endedByData bool // the slash, ? or # after it is data
}

// segmentsOf takes a URL without its head.
func segmentsOf(url mixed) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		for start := 0; ; {
			length := strings.IndexAny(url.text[start:], "/?#")
			if length < 0 {
				yield(segment{mixed: url.slice(start, len(url.text))})
				return
			}
			end := start + length
			more := yield(segment{url.slice(start, end), url.isData[end]})
			if !more || url.text[end] != '/' {
				return
			}
			start = end + 1
		}
	}
}

// leavesPath reports whether data climbs above what the author wrote before it. It takes a
// URL without its head. If the data may itself hold parts of the fixed path, as what printf
// or a proof prints does, there is no telling how far it could safely climb.
func leavesPath(url mixed, dataHoldsPath bool) bool {
	hasFixedPath := dataHoldsPath || !strings.HasPrefix(url.text, "/") // nothing is above the root
	depth := 0                                                         // below the author's last segment
	for s := range segmentsOf(url) {
		isDoubleDot := doubleDot.MatchString(s.text)
		switch {
		case s.text == "", singleDot.MatchString(s.text):
		case isDoubleDot && depth > 0:
			depth--
		case isDoubleDot:
			if hasFixedPath && (s.hasData() || s.endedByData) {
				return true
			}
		case dataHoldsPath, slices.Contains(s.isData, false):
			hasFixedPath = true
			depth = 0
		default:
			depth++
		}
	}
	return false
}
