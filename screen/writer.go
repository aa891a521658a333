package screen

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/label"
	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

var errClosed = errors.New("screen: the writer is closed")

// A writer releases the text that its scanner has decided on.
type writer struct {
	scanner
	padding  invisible.Padding
	labels   label.Scanner
	labelsTo int // how much it has been given
	to       io.Writer
	observe  func(Finding)
	out      []byte
	released int // all before it has been written or masked
	maskedTo int // the end of what the last marker stands for
}

func (w *writer) Write(p []byte) (n int, err error) {
	for piece := range slices.Chunk(p, 2*maxHold) {
		if w.take(piece, false); w.err != nil {
			break
		}
		n += len(piece)
	}
	return n, w.err
}

func (w *writer) Close() error {
	if w.take(nil, true); w.err != nil && !errors.Is(w.err, errClosed) {
		return w.err
	}
	w.err = errClosed
	return nil
}

func (w *writer) take(piece []byte, final bool) {
	decided := w.find(piece, final)
	if w.err == nil {
		w.emit(decided)
	}
}

// find looks for matches in more text, and returns an offset before which no other can start.
func (w *writer) find(piece []byte, final bool) (decided int) {
	if w.rules == nil {
		w.err = refuse.Zero()
	}
	if w.err != nil {
		return 0
	}
	w.text = w.padding.Append(w.text, piece, final)
	w.scan(final)
	decided = min(w.pos, w.scanLabels(final))
	for _, r := range w.runs {
		if r.action != Flag {
			decided = min(decided, r.start)
		}
	}
	return decided
}

// emit writes the text before decided, and forgets what no rule needs any more.
func (w *writer) emit(decided int) {
	w.out = w.out[:0]
	w.err = w.replace(decided)
	if w.err == nil {
		w.release(decided)
	}
	if len(w.out) > 0 {
		_, err := w.to.Write(w.out)
		w.err = cmp.Or(w.err, err)
	}

	needed := min(decided, w.pos-lookBehind)
	for _, r := range w.runs {
		needed = min(needed, r.start)
	}
	if needed > w.base {
		w.text = w.text[needed-w.base:]
		w.base = needed
		w.padding.Forget(needed)
	}
}

// scanLabels adds the values that a label gives away, and returns an offset before which no other can start.
func (w *writer) scanLabels(final bool) (decided int) {
	end := w.base + len(w.text)
	if !w.rules.hasLabels() {
		return end
	}
	values, decided := w.labels.Scan(w.slice(w.labelsTo, end), final)
	w.labelsTo = end
	for _, value := range values {
		if r := w.rules.byLabel[value.Kind]; r != nil {
			w.matches = append(w.matches, match{r, value.Start, value.End})
		}
	}
	return decided
}

// replace deals with the matches that start before decided. No other can come before them.
func (w *writer) replace(decided int) error {
	if !slices.ContainsFunc(w.matches, func(m match) bool { return m.start < decided }) {
		return nil
	}
	slices.SortFunc(w.matches, func(a, b match) int { return cmp.Or(a.start-b.start, a.order-b.order, b.end-a.end) })
	for ; len(w.matches) > 0 && w.matches[0].start < decided; w.matches = w.matches[1:] {
		m := w.matches[0]
		if m.action == Mask && m.end <= w.maskedTo {
			continue
		}
		if w.observe != nil {
			w.observe(Finding{m.name, m.action, w.padding.Original(m.start), w.padding.Original(m.end)})
		}
		switch w.release(m.start); m.action {
		case Reject:
			return refuse.New(sinksafe.CodeSensitive, "the text holds something that must not be passed on (%s); leave it out", m.name)
		case Mask:
			if m.start > w.maskedTo {
				w.out = append(w.out, marker.For(m.name)...)
			}
			w.released, w.maskedTo = m.end, m.end
		}
	}
	return nil
}

func (w *writer) release(to int) {
	if to > w.released {
		w.out = w.padding.Restore(w.out, w.slice(w.released, to), w.released)
		w.released = to
	}
}

// guarded turns an error or a panic in the application's function into a refusal.
func guarded(rule string, f func() (bool, error)) (bool, error) {
	found, err := contain.Call(f)
	if err != nil {
		r := refuse.New(sinksafe.CodeUnavailable, "the text cannot be checked now; try again later")
		r.Detail = rule + " failed: " + err.Error()
		return false, r
	}
	return found, nil
}
