package screen

import (
	"slices"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/dfa"
	"github.com/sinksafe/sinksafe/internal/invisible"
)

const (
	maxHold    = 16 << 10
	lookBehind = len(`\u0020`)
)

// A scanner reads each character once, and follows every match that could be under way.
// It looks ahead only to skip what cannot match, so how the input is split cannot matter.
// Offsets count from the start of the stream.
type scanner struct {
	rules   *ruleSet
	text    []byte // from base on
	base    int
	pos     int
	runs    []run // oldest first
	matches []match
	err     error
}

// A run is a match under way.
type run struct {
	*rule
	state      dfa.State
	start, end int  // end is that of its longest match so far, or 0
	overlong   bool // what came before start has been taken as a match
}

type match struct {
	*rule
	start, end int
}

func (s *scanner) slice(from, to int) []byte { return s.text[from-s.base : to-s.base] }

// scan reads all whole characters of the text.
func (s *scanner) scan(final bool) {
	text := s.text
	for i := s.pos - s.base; i < len(text); i = s.pos - s.base {
		if len(s.runs) == 0 {
			i = s.rules.sieve.skip(text, i)
			s.pos = s.base + i
		}
		c, size := utf8.DecodeRune(text[i:])
		if c == utf8.RuneError && !final && !utf8.FullRune(text[i:]) {
			return
		}
		if c < utf8.RuneSelf || !invisible.Blank(c) { // a match reads through what cannot be seen
			s.advance(c)
			s.begin(c, text[max(i-lookBehind, 0):i], text[i+size:min(i+size+8, len(text))])
		}
		s.pos += size
		for i := 0; i < len(s.runs) && s.pos-s.runs[0].start >= maxHold-utf8.UTFMax; i++ {
			s.cutOverlong()
		}
	}
	if final {
		s.advance(dfa.Edge)
	}
}

func (s *scanner) advance(c rune) {
	alive := s.runs[:0]
	for _, r := range s.runs {
		if r.table.Accepts(r.state, c) && (r.checksum == nil || r.checksum(visible(s.slice(r.start, s.pos)))) {
			r.end = s.pos
		}
		if c != dfa.Edge {
			r.state = r.table.Step(r.state, c)
		}
		if c == dfa.Edge || r.state == dfa.Dead {
			s.settle(r)
		} else {
			alive = s.keep(alive, r)
		}
	}
	s.runs = alive
}

func (s *scanner) begin(c rune, before, after []byte) {
	previous := dfa.Edge
	if len(before) > 0 {
		previous = rune(before[len(before)-1])
	}
	text := s.text[s.pos-s.base:]
	candidates := s.rules.sieve.at(text)
	for _, r := range s.rules.byFirst[text[0]] {
		if candidates&r.bit() == 0 {
			continue
		}
		if state := r.table.Step(r.table.Start(previous), c); !r.table.Fails(state, after) && (r.startsAfter == nil || r.startsAfter(before)) {
			s.runs = s.keep(s.runs, run{rule: r, state: state, start: s.pos})
		}
	}
}

// keep adds r, unless an older run is in the same state: all that r could yet match lies
// within a match of that one. So text that is full of near matches costs no more as it grows.
func (s *scanner) keep(runs []run, r run) []run {
	if r.checksum == nil && r.secret == nil { // those are short, and depend on where they start
		for i := range runs {
			if older := &runs[i]; older.state == r.state && older.rule == r.rule {
				if r.end > older.end {
					s.settle(r)
				}
				return runs
			}
		}
	}
	return append(runs, r)
}

// cutOverlong takes the oldest run so far as a match, so that it need not be held.
func (s *scanner) cutOverlong() {
	r := s.runs[0]
	s.matches = append(s.matches, match{r.rule, r.start, s.pos})
	r.start, r.end, r.overlong = s.pos, 0, true
	s.runs = append(slices.Delete(s.runs, 0, 1), r)
}

// settle records the match of a run that has ended, if it has one.
func (s *scanner) settle(r run) {
	if r.end <= r.start || s.err != nil {
		return
	}
	if !r.overlong {
		if r.secret != nil {
			from, to := r.secret(s.slice(r.start, r.end))
			r.start, r.end = r.start+from, r.start+to
		}
		if r.genuine != nil {
			genuine, err := guarded(r.name, func() (bool, error) { return r.genuine(visible(s.slice(r.start, r.end))) })
			if s.err = err; !genuine {
				return
			}
		}
	}
	s.matches = append(s.matches, match{r.rule, r.start, r.end})
}

func visible(text []byte) string { return invisible.WithoutBlanks(string(text)) }
