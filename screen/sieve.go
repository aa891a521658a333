package screen

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/dfa"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/marker"
)

// A sieve passes over the text where no match can start, which is most of it. For each of a
// match's first four bytes, it has a bit for the rules that allow the byte there. Rules may share a bit.
type sieve [4][256]uint64

func (r *rule) bit() uint64 { return 1 << (r.order & 63) }

func (s *sieve) add(r *rule) {
	bit, states, ended := r.bit(), r.table.Starts(), false
	for at := range s {
		var next []dfa.State
		for c := range rune(256) {
			allowed := ended || at > 0 && invisible.MayStartHidden(byte(c)) || at == 0 && c >= utf8.RuneSelf && r.mayStartWith(byte(c))
			for i := 0; c < utf8.RuneSelf && i < len(states); i++ {
				if to := r.table.Step(states[i], c); to != dfa.Dead {
					next, allowed = append(next, to), true
				}
			}
			if allowed {
				s[at][c] |= bit
			}
		}
		slices.Sort(next)
		states = slices.Compact(next)
		ended = ended || slices.ContainsFunc(states, r.table.MayAccept)
	}
}

// addMarker makes the sieve stop at a marker, which the scanner must see from its start.
func (s *sieve) addMarker() {
	const anyBit = 1 << 63
	for at := range s {
		s[at][marker.Opening[at]] |= anyBit
	}
}

// afterHidden has every bit for a byte that may start something invisible, since the places after that are unknown.
var afterHidden = func() (bits [256]uint64) {
	for c := range bits {
		if invisible.MayStartHidden(byte(c)) {
			bits[c] = math.MaxUint64
		}
	}
	return bits
}()

// at returns the bits of the rules whose match could start a text.
func (s *sieve) at(text []byte) uint64 {
	if len(text) < len(s) || text[0] >= utf8.RuneSelf {
		return s[0][text[0]]
	}
	fromThird := s[2][text[2]] & (s[3][text[3]] | afterHidden[text[2]])
	return s[0][text[0]] & s[1][text[1]] & (fromThird | afterHidden[text[1]])
}

// skip returns the first index from i on at which a match may start, or that is too near the end to tell.
func (s *sieve) skip(text []byte, i int) int {
	for i+len(s) <= len(text) {
		i += s.clearLength(text[i:])
		for range len(s) {
			if i+len(s) > len(text) || s.at(text[i:]) != 0 {
				return i
			}
			i++
		}
	}
	return i
}

// clearLength returns how much of text starts no match, less up to three bytes. It is [sieve.at]
// for one place after another, arranged to look each byte up once.
func (s *sieve) clearLength(text []byte) int {
	var afterOne, afterTwo, afterThree uint64 // the rules that allow the last bytes
	read := len(text)
	for i, c := range text {
		if afterThree&s[3][c]|(afterOne|afterTwo)&afterHidden[c] != 0 {
			read = i
			break
		}
		afterThree = afterTwo & s[2][c]
		afterTwo = afterOne & s[1][c]
		afterOne = s[0][c]
	}
	return max(0, read-(len(s)-1))
}
