package pagehost

import (
	"iter"
	"slices"
	"strings"
)

// These are the dot segments of the URL Standard.
var (
	singleDots = []string{".", "%2e"}
	doubleDots = []string{"..", ".%2e", "%2e.", "%2e%2e"}
)

func (s segment) isOneOf(spellings []string) bool {
	return slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(s.text, spelling) })
}

// A segment is a part of a URL's path between slashes.
type segment struct {
	mixed
	endedByData bool // the slash, ? or # after it is data
}

// segmentsOf returns the segments of the path in a URL that has been cut after its head.
func segmentsOf(url mixed) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		for start := 0; ; {
			length := strings.IndexAny(url.text[start:], "/?#")
			if length < 0 {
				yield(segment{mixed: url.slice(start, len(url.text))})
				return
			}
			end := start + length
			if !yield(segment{mixed: url.slice(start, end), endedByData: url.isData[end]}) {
				return
			}
			if url.text[end] != '/' { // the query or the fragment starts
				return
			}
			start = end + 1
		}
	}
}

// leavesPath reports whether data climbs above what the author wrote before it. It takes a URL
// that has been cut after its head.
//
// dataHoldsPath says that the data may itself hold parts of the fixed path, as what printf or
// a proof prints does. There is then no telling how far it could safely climb, so it may not
// climb at all.
func leavesPath(url mixed, dataHoldsPath bool) bool {
	if !strings.ContainsAny(url.text, ".%") { // each dot segment has one
		return false
	}
	startsAtRoot := strings.HasPrefix(url.text, "/")
	hasFixedPath := dataHoldsPath || !startsAtRoot // nothing is above the root
	depth := 0                                     // below the author's last segment
	for s := range segmentsOf(url) {
		if s.text == "" || s.isOneOf(singleDots) {
			continue
		}
		isDoubleDot := s.isOneOf(doubleDots)
		switch {
		case isDoubleDot && depth > 0:
			depth--
		case isDoubleDot:
			madeByData := s.hasData() || s.endedByData
			if hasFixedPath && madeByData {
				return true
			}
		case dataHoldsPath || s.hasAuthored(): // the fixed path reaches this far
			hasFixedPath = true
			depth = 0
		default:
			depth++
		}
	}
	return false
}
