package screen

import (
	"slices"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/dfa"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/marker"
)

const maxHold = 16 << 10

// maxPeek is how far a rule reads ahead before it starts a run. Most fail by then, as a URL with no password does.
const maxPeek = 96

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

	markerEnd int // of the last marker in the text
	keyLine   int // the next place where a line of a key may start
}

// A run is a match under way.
type run struct {
	*rule
	state      dfa.State
	stopState  dfa.State
	start, end int  // end is that of its longest match so far, or 0
	overlong   bool // what came before start has been taken as a match
	cut        bool // what came before start has been let go, as a match or not

	// The last colour code that it reads through.
	codeStart, codeEnd int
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
		if s.keyLine < s.pos {
			s.keyLine = s.base + nextKeyLine(text, i)
		}
		if len(s.runs) == 0 {
			end := min(s.keyLine-s.base+len(s.rules.sieve)-1, len(text))
			i = s.rules.sieve.skip(text[:end], i)
			s.pos = s.base + i
		}
		var atKeyLine, atCut, keyLineUndecided, cutUndecided bool
		if s.pos == s.keyLine && s.rules.keyTail != nil {
			atKeyLine, keyLineUndecided = startsKeyLine(text, i)
		}
		if s.mayBeTruncated() {
			atCut, cutUndecided = startsTruncationSign(text[i:])
		}
		if !final && (keyLineUndecided || cutUndecided) {
			return
		}
		c, size := utf8.DecodeRune(text[i:])
		if !s.lookAhead(c, text[i:], final) {
			return
		}
		if c < utf8.RuneSelf || !invisible.Blank(c) { // a match reads through what cannot be seen
			s.advance(c, atCut)
			s.begin(c, i, size)
		}
		if atKeyLine {
			s.startRun(s.rules.keyTail, s.rules.keyTail.table.Step(s.rules.keyTail.table.Start(dfa.Edge), c))
		}
		s.pos += size
		for i := 0; i < len(s.runs) && s.pos-s.runs[0].start >= maxHold-maxLookAhead; i++ {
			s.cutOverlong()
		}
	}
	if final {
		s.advance(dfa.Edge, true)
	}
}

// maxLookAhead is more than lookAhead can wait for.
const maxLookAhead = 64

// lookAhead notes a colour code or a marker that starts with c. It reports whether there is enough text to tell.
func (s *scanner) lookAhead(c rune, text []byte, final bool) bool {
	switch c {
	case utf8.RuneError:
		return final || utf8.FullRune(text)
	case invisible.ESC, '\\':
		if len(s.runs) == 0 {
			return true
		}
		length, undecided := invisible.ColourCode(text)
		s.readThrough(c, length)
		return final || !undecided
	case '[':
		length, undecided := s.rules.markerAt(text)
		s.markerEnd = max(s.markerEnd, s.pos+length)
		return final || !undecided
	}
	return true
}

// readThrough makes each run pass over a colour code that starts with c. A run of the application's
// own pattern also leaves a twin to read the code as text, since that may be what it is looking for.
func (s *scanner) readThrough(c rune, length int) {
	if length == 0 {
		return
	}
	var runs []run
	for _, r := range s.runs {
		if s.pos < r.codeEnd {
			runs = append(runs, r)
			continue
		}
		if r.group == "" && r.table.Step(r.state, c) != dfa.Dead {
			runs = append(runs, r)
		}
		s.noteMatch(&r, c)
		if s.pos > r.codeEnd {
			r.codeStart = s.pos
		}
		r.codeEnd = s.pos + length
		runs = append(runs, r)
	}
	s.runs = runs
}

// noteMatch moves the end of a run, if what it has read is a match before c.
func (s *scanner) noteMatch(r *run, c rune) {
	if !r.table.Accepts(r.state, c) || r.checksum != nil && !r.checksum(visible(s.slice(r.start, s.pos))) {
		return
	}
	r.end = s.pos
	if s.pos == r.codeEnd {
		r.end = r.codeStart
	}
}

// markerAt returns the length of the marker that starts text, or 0. Only the marker of a rule
// counts, since any other name could be a secret.
func (s *ruleSet) markerAt(text []byte) (length int, undecided bool) {
	n := min(len(text), len(marker.Opening))
	if string(text[:n]) != marker.Opening[:n] {
		return 0, false
	}
	return invisible.PrefixLength(text, s.markers)
}

func (s *scanner) advance(c rune, atCut bool) {
	alive := s.runs[:0]
	for i := range s.runs {
		r := &s.runs[i]
		if s.pos < r.codeEnd {
			alive = append(alive, *r)
			continue
		}
		if r.table.MayAccept(r.state) {
			s.noteMatch(r, c)
		}
		if atCut && r.truncated != nil && r.end == 0 && !r.cut && !r.table.MayAccept(r.state) {
			s.settleTruncated(*r)
		}
		if c != dfa.Edge {
			r.step(c)
		}
		switch {
		case c == dfa.Edge, r.state == dfa.Dead:
			s.settle(*r)
		case s.isCovered(alive, r):
		case len(alive) == i: // it is in its place
			alive = alive[:i+1]
		default:
			alive = append(alive, *r)
		}
	}
	s.runs = alive
}

// begin starts a run for each rule whose match can start with c, which stands at i in the text.
func (s *scanner) begin(c rune, i, size int) {
	candidates := s.rules.sieve.at(s.text[i:])
	if candidates == 0 {
		return
	}
	before := s.text[max(i-lookBehind, 0):i]
	after := s.text[i+size : min(i+size+maxPeek, len(s.text))]
	previous := dfa.Edge
	if len(before) > 0 {
		previous = rune(before[len(before)-1])
	}
	for _, r := range s.rules.byFirst[s.text[i]] {
		if candidates&r.bit() == 0 || s.pos < s.markerEnd && r.action == Mask {
			continue
		}
		state := r.table.Step(r.table.Start(previous), c)
		peeked := after
		if r.truncated != nil { // a run that gets further may be enough of a secret
			peeked = after[:min(len(after), minTruncated-1)]
		}
		if r.table.Fails(state, peeked) || r.startsAfter != nil && !r.startsAfter(before) {
			continue
		}
		s.startRun(r, state)
	}
}

func (s *scanner) startRun(r *rule, state dfa.State) {
	started := run{rule: r, state: state, start: s.pos}
	if r.stopTable != nil {
		started.stopState = r.stopTable.Start(dfa.Edge)
	}
	if !s.isCovered(s.runs, &started) {
		s.runs = append(s.runs, started)
	}
}

// step reads one character.
func (r *run) step(c rune) {
	r.state = r.table.Step(r.state, c)
	if r.stopTable == nil {
		return
	}
	if r.stopTable.MayAccept(r.stopState) {
		r.state = dfa.Dead
	}
	r.stopState = r.stopTable.Step(r.stopState, c)
}

// mayBeTruncated reports whether a run has read enough to count if the text were cut here.
func (s *scanner) mayBeTruncated() bool {
	for i := range s.runs {
		r := &s.runs[i]
		if r.truncated != nil && r.end == 0 && s.pos-r.start >= minTruncated && !r.table.MayAccept(r.state) {
			return true
		}
	}
	return false
}

// settleTruncated records what a run has read as a match, if it is enough of a secret.
func (s *scanner) settleTruncated(r run) {
	r.end = s.pos
	if s.pos == r.codeEnd {
		r.end = r.codeStart
	}
	if r.end-r.start < minTruncated {
		return
	}
	from, ok := r.truncated(s.slice(r.start, r.end))
	if !ok {
		return
	}
	m := match{r.rule, r.start + from, r.end}
	if s.isGenuine(m) {
		s.matches = append(s.matches, m)
	}
}

// isCovered reports whether an older run is in the same state as r: all that r could yet match lies
// within a match of that one. So text that is full of near matches costs no more as it grows.
// It settles a covered run that has matched more.
func (s *scanner) isCovered(runs []run, r *run) bool {
	for i := range runs {
		older := &runs[i]
		if older.state != r.state || older.stopState != r.stopState || older.rule != r.rule || s.pos < older.codeEnd {
			continue
		}
		dependsOnStart := r.checksum != nil || r.secret != nil // few of those are alive at once
		if dependsOnStart && older.start != r.start {
			continue
		}
		if r.end > older.end {
			s.settle(*r)
		}
		return true
	}
	return false
}

// cutOverlong lets go of the text of the oldest run. It is masked if the run has a match so far. It
// is masked too under the application's own pattern, which may well want that much.
func (s *scanner) cutOverlong() {
	r := s.runs[0]
	if r.group == "" {
		r.overlong = true
	}
	if !r.overlong {
		_, r.overlong = s.matchOf(r)
	}
	if r.overlong {
		s.matches = append(s.matches, match{r.rule, r.start, s.pos})
	}
	r.start = s.pos
	r.end = 0
	r.cut = true
	s.runs = append(slices.Delete(s.runs, 0, 1), r)
}

// settle records the match of a run that has ended, if it has one.
func (s *scanner) settle(r run) {
	m, ok := s.matchOf(r)
	if ok {
		s.matches = append(s.matches, m)
	}
}

// matchOf returns the longest match of a run so far.
func (s *scanner) matchOf(r run) (m match, ok bool) {
	if r.end <= r.start || s.err != nil {
		return match{}, false
	}
	m = match{r.rule, r.start, r.end}
	if r.overlong {
		return m, true
	}
	if r.secret != nil {
		if r.cut { // what gave it away is too far back
			return match{}, false
		}
		from, to := r.secret(s.slice(r.start, r.end))
		m = match{r.rule, r.start + from, r.start + to}
	}
	return m, s.isGenuine(m)
}

func (s *scanner) isGenuine(m match) (ok bool) {
	if m.genuine == nil || s.err != nil {
		return s.err == nil
	}
	ok, s.err = guarded(m.name, func() (bool, error) { return m.genuine(visible(s.slice(m.start, m.end))) })
	return ok
}

func visible(text []byte) string {
	if !slices.ContainsFunc(text, invisible.MayStartHidden) {
		return string(text)
	}
	shown, _ := invisible.Shown(text)
	return string(shown)
}
