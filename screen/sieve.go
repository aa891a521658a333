package screen

import (
	"slices"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/dfa"
)

// A sieve passes over the text where no match can start, which is most of it. For each of a
// match's first four bytes, it has a bit for the rules that allow the byte there. Rules may share a bit.
type sieve [4][256]uint64

func (s *sieve) add(r *rule) {
	bit, states, ended := uint64(1)<<(r.order%64), r.table.Starts(), false
	for at := range s {
		var next []dfa.State
		for c := range rune(256) {
			allowed := ended || c >= utf8.RuneSelf && (at > 0 || r.mayStartWith(byte(c)))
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

// skip returns the first index from i on at which a match may start, or that is too near the end to tell.
func (s *sieve) skip(text []byte, i int) int {
	for ; i+3 < len(text); i++ {
		a, b, c, d := text[i], text[i+1], text[i+2], text[i+3]
		if a|b|c < utf8.RuneSelf {
			if s[0][a]&s[1][b]&s[2][c]&s[3][d] != 0 {
				break
			}
		} else if s[0][a] != 0 { // a character beyond ASCII may be invisible, so the places after it are unknown
			break
		}
	}
	return i
}
