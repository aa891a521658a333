package markdown

import (
	"errors"
	"io"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// A Writer filters markdown as it arrives.
type Writer struct {
	w           io.Writer
	filter      filter
	cleaner     invisible.Cleaner
	unclean     string // the end of the input, if it may be part of a character
	held        []byte // clean, but undecided
	read, wrote int
	err         error
}

// NewWriter returns a writer that writes to w what it has decided.
func NewWriter(w io.Writer, p *Policy) *Writer {
	return &Writer{w: w, filter: filter{policy: p, state: state{blocks: blocks{afterBlank: true}, last: '\n'}}}
}

var errClosed = errors.New("the markdown stream is closed")

func (w *Writer) Write(p []byte) (int, error) {
	if err := w.feed(p, false); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Close decides what is still held. It does not close the writer beneath.
func (w *Writer) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	err := w.feed(nil, true)
	if err == nil {
		w.err = errClosed
	}
	return err
}

// Held returns how many bytes have been written to w but are undecided.
func (w *Writer) Held() int { return len(w.held) + len(w.unclean) }

func (w *Writer) feed(p []byte, final bool) error {
	f := &w.filter
	if w.read += len(p); w.err == nil {
		w.err = f.policy.checkInput(w.read)
	}
	if w.err != nil {
		return w.err
	}
	w.held, w.unclean = w.cleaner.Clean(w.held, w.unclean+string(p), final)
	text := string(w.held)
	for text != "" && w.err == nil {
		n := f.try(text, final)
		if n == 0 {
			break
		}
		text, w.err = text[n:], f.policy.checkOutput(w.wrote+len(f.out))
	}
	w.held = append(w.held[:0], text...)
	if len(f.out) > 0 && w.err == nil {
		_, w.err = w.w.Write(f.out)
		w.wrote, f.out = w.wrote+len(f.out), f.out[:0]
	}
	return w.err
}
