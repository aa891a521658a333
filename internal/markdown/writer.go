package markdown

import (
	"errors"
	"io"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

var errClosed = errors.New("the markdown stream is closed")

// Each write makes the filter read what is held back once more. Where much is held for long,
// it tries less often, so that its time stays in proportion to the input.
const (
	creditPerByte = 4
	maxCredit     = 128 << 10
)

// A Writer filters markdown as it arrives. After an error it writes nothing more.
type Writer struct {
	dst     io.Writer
	policy  *Policy
	cleaner invisible.Cleaner
	filter  filter

	uncleaned string // the end of the input, if it may be part of a character
	undecided []byte // input that is cleaned, and that the filter has yet to use
	// credit is how many bytes may be read again, by steps that then prove to need more input.
	credit   int
	bytesIn  int
	bytesOut int
	err      error
}

// NewWriter returns a writer that passes on to dst as much as it has decided.
func (p *Policy) NewWriter(dst io.Writer) *Writer {
	return &Writer{dst: dst, policy: p, filter: newFilter(p), credit: maxCredit}
}

func (w *Writer) Write(p []byte) (int, error) {
	if w.err == nil {
		w.err = w.feed(p, false)
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

// Close decides what is still held back. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.err == nil {
		w.err = w.feed(nil, true)
	}
	if w.err != nil && !errors.Is(w.err, errClosed) {
		return w.err
	}
	w.err = errClosed
	return nil
}

// Held returns how many bytes have been written to w but are undecided.
func (w *Writer) Held() int { return len(w.undecided) + len(w.uncleaned) }

// feed cleans p, filters as much as can be decided, and writes that. If final is set, there is
// no more input.
func (w *Writer) feed(p []byte, final bool) error {
	w.bytesIn += len(p)
	if err := w.policy.checkInput(w.bytesIn); err != nil {
		return err
	}
	w.undecided, w.uncleaned = w.cleaner.Clean(w.undecided, w.uncleaned+string(p), final)

	w.credit = min(w.credit+creditPerByte*len(p), maxCredit)
	if w.credit < 0 && !final {
		return nil
	}

	text := string(w.undecided)
	for text != "" {
		used := w.filter.step(text, final)
		if used == 0 {
			break
		}
		text = text[used:]
		if err := w.policy.checkOutput(w.bytesOut + len(w.filter.out)); err != nil {
			return err
		}
	}
	w.credit -= len(text)
	w.undecided = append(w.undecided[:0], text...)
	return w.flush()
}

func (w *Writer) flush() error {
	out := w.filter.out
	if len(out) == 0 {
		return nil
	}
	w.filter.out = out[:0]
	w.bytesOut += len(out)
	_, err := w.dst.Write(out)
	return err
}
