package scan

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/dfa"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/marker"
)

// sieveDepth is how many of a match's first bytes the sieve knows.
const sieveDepth = 4

// ruleBits is a set of rules, with a bit for each. Rules may share a bit, so it can hold too many.
type ruleBits uint64

const (
	ruleBitCount          = 64
	allRules     ruleBits = math.MaxUint64
	// markerBit only makes the sieve stop, so any bit would do.
	markerBit ruleBits = 1 << (ruleBitCount - 1)
)

func (r *Rule) bit() ruleBits { return 1 << (uint(r.order) % ruleBitCount) }

// A sieve passes over the text where no match can start, which is most of it. For each of a
// match's first places and each byte, it has the rules that allow the byte there.
type sieve [sieveDepth][256]ruleBits

func (s *sieve) add(rule *Rule) {
	states := rule.pattern.Starts()
	mayHaveEnded := false // then any byte can follow
	for place := range s {
		var next []dfa.State
		for c := range s[place] {
			reached := statesAfter(rule.pattern, states, byte(c))
			next = append(next, reached...)
			if mayHaveEnded || len(reached) > 0 || allowsUnread(rule, place, byte(c)) {
				s[place][c] |= rule.bit()
			}
		}
		slices.Sort(next)
		states = slices.Compact(next)
		if slices.ContainsFunc(states, rule.pattern.MayAccept) {
			mayHaveEnded = true
		}
	}
}

// statesAfter returns the live states that an ASCII character leads to. For any other byte it returns none.
func statesAfter(pattern *dfa.DFA, states []dfa.State, c byte) []dfa.State {
	if c >= utf8.RuneSelf {
		return nil
	}
	var reached []dfa.State
	for _, state := range states {
		if next := pattern.Step(state, rune(c)); next != dfa.Dead {
			reached = append(reached, next)
		}
	}
	return reached
}

// allowsUnread reports whether a byte that the sieve cannot follow may stand at a place of a
// match: the start of a character outside ASCII, or of something invisible.
func allowsUnread(rule *Rule, place int, c byte) bool {
	if place > 0 {
		return invisible.MayStartHidden(c)
	}
	return c >= utf8.RuneSelf && rule.pattern.MayStartWith(c)
}

// addMarker makes the sieve stop at a marker, which the scanner must see from its start.
func (s *sieve) addMarker() {
	for place := range s {
		s[place][marker.Opening[place]] |= markerBit
	}
}

// afterHidden has all rules for a byte that may start something invisible, since the places
// of the bytes after that are unknown.
var afterHidden = func() [256]ruleBits {
	var table [256]ruleBits
	for c := range table {
		if invisible.MayStartHidden(byte(c)) {
			table[c] = allRules
		}
	}
	return table
}()

// candidates returns the rules whose match could start text, or start with it if it is short.
func (s *sieve) candidates(text []byte) ruleBits {
	byFirst := s[0][text[0]]
	if len(text) == 1 || text[0] >= utf8.RuneSelf {
		return byFirst
	}
	fromThird := allRules
	if len(text) >= sieveDepth {
		fromThird = s[2][text[2]] & (s[3][text[3]] | afterHidden[text[2]])
	}
	return byFirst & s[1][text[1]] & (fromThird | afterHidden[text[1]])
}

// skip returns the first index from i on, and before end, at which a match may start. If there is none, it returns end.
func (s *sieve) skip(text []byte, i, end int) int {
	inView := text[:min(end+sieveDepth-1, len(text))]
	for i < end {
		i += s.clearLength(inView[i:])
		for stop := min(i+sieveDepth, end); i < stop; i++ {
			mayBeIncomplete := text[i] >= utf8.RuneSelf && len(text)-i < utf8.UTFMax
			if mayBeIncomplete || s.candidates(text[i:]) != 0 {
				return i
			}
		}
	}
	return end
}

// clearLength returns how much of text starts no match, less up to three bytes. It is
// [sieve.candidates] for one place after another, arranged to look each byte up once.
func (s *sieve) clearLength(text []byte) int {
	var afterOne, afterTwo, afterThree ruleBits // the rules that allow the last bytes
	read := len(text)
	for i, c := range text {
		complete := afterThree & s[3][c]
		interrupted := (afterOne | afterTwo) & afterHidden[c]
		if complete|interrupted != 0 {
			read = i
			break
		}
		afterThree = afterTwo & s[2][c]
		afterTwo = afterOne & s[1][c]
		afterOne = s[0][c]
	}
	return max(0, read-(sieveDepth-1))
}
