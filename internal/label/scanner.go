// Package label finds the secrets that have no shape of their own, but that a label gives
// away: DB_PASSWORD=…, "client_secret": "…", Cookie: …, mysql -p….
//
// A [Scanner] searches a stream for stems such as "pass" and "key". At each it takes steps
// that read the label, what joins it to a value, and the value. A step sees a bounded part of
// the text and changes nothing, so one that runs out of text is simply taken again when there
// is more. That makes the time linear, and the result the same however the stream is split.
package label

// A Kind says what a secret is.
type Kind int

// The kinds.
const (
	Password Kind = iota
	Secret
	Authorization
	Cookie
	Kinds // how many there are
)

// A Value is a secret, in offsets from the start of the stream. A long one comes in parts that touch.
type Value struct {
	Kind       Kind
	Label      int // lies within what gave it away
	Start, End int
}

const (
	maxBehind = 1024    // how far back a step can see
	maxPart   = 4 << 10 // of a long value, before it is reported
)

// A step reads on from a place in the text.
type step func(r *reader, at int) outcome

// An outcome is what a step found. The zero outcome is nothing.
type outcome struct {
	kind       Kind
	start, end int  // of a secret, if they differ
	unfinished bool // next gives more of the same secret
	behind     int  // if the label lies before the stem, by how much

	resume int  // where to go on, if that is past end
	next   step // what to do there; nil is to search for a stem
}

func (o outcome) isNothing() bool { return o.end == 0 && o.resume == 0 }

// A Scanner finds the labelled secrets of one stream. The zero Scanner is ready for use.
type Scanner struct {
	view  view
	pos   int  // in the view
	next  step // to take at pos
	label int  // of the last stem, in the stream

	part       Value // of the value that is being read
	unfinished bool
}

// Scan reads the next piece of the stream. It returns the secrets that it has found, and
// an offset before which no other can start. It may keep piece, which must not change.
func (s *Scanner) Scan(piece []byte, final bool) (found []Value, decided int) {
	s.view.add(piece, final)
	r := &s.view.reader
	r.final = final
	for s.next != nil || s.findStem(r) {
		r.starved = false
		out := s.next(r, s.pos)
		if r.starved {
			break
		}
		found = s.record(found, out)
		s.pos = max(s.pos, out.end, out.resume)
		s.next = out.next
	}

	switch {
	case s.unfinished:
		decided = s.part.Start
	case s.next != nil:
		decided = s.view.startOf(s.pos)
	default:
		decided = s.view.startOf(r.end())
	}
	s.view.forget(s.pos - maxBehind)
	return found, decided
}

// findStem moves to the end of the next stem, or as far as there can be none.
func (s *Scanner) findStem(r *reader) bool {
	at, stem := nextStem(r, s.pos)
	s.pos = at
	if stem == nil {
		return false
	}
	s.label = s.view.startOf(at)
	s.pos += len(stem.text)
	s.next = stem.read
	return true
}

func (s *Scanner) record(found []Value, out outcome) []Value {
	if !s.unfinished {
		if out.end <= out.start {
			return found
		}
		s.part = Value{Kind: out.kind, Label: s.label, Start: s.view.startOf(out.start)}
		if out.behind > 0 {
			s.part.Label = s.view.startOf(s.pos - out.behind)
		}
	}
	s.part.End = s.view.endOf(out.end)
	s.unfinished = out.unfinished
	length := s.part.End - s.part.Start
	if length > 0 && (!s.unfinished || length >= maxPart) {
		found = append(found, s.part)
		s.part.Start = s.part.End
	}
	return found
}
