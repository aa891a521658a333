package templating

import (
	"bytes"
	"slices"
	"sync"
	"text/template/parse"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/pagehost"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxPageBytes = 8 << 20
	maxLoopTurns = 1_000_000
)

// A signal is how a running template tells its pageBuffer what comes next: it writes one byte
// of signalBytes. The buffer knows a signal by the address of that byte and not by its value,
// so no data can forge one.
type signal int

const (
	noSignal       signal = iota
	loopTurns             // a loop takes a turn
	contentFollows        // an action prints, as plain text or as an element's content
	markupFollows         // an action prints within a tag, a style or a script
	signalCount
)

var signalBytes [signalCount]byte

// node returns the part of a template that sends the signal.
func (s signal) node() parse.Node {
	return &parse.TextNode{NodeType: parse.NodeText, Text: signalBytes[s : s+1]}
}

func signalOf(written []byte) signal {
	if len(written) != 1 {
		return noSignal
	}
	for s := range signalCount {
		if &written[0] == &signalBytes[s] {
			return s
		}
	}
	return noSignal
}

// A pageBuffer collects a page within the limits, and notes which of it is data.
type pageBuffer struct {
	text         []byte
	dataInMarkup []pagehost.Span
	turns        int
	lastSignal   signal // that of the last Write
}

// pageBuffers spares each page the growing of a buffer.
var pageBuffers = sync.Pool{New: func() any { return new(pageBuffer) }}

// reset empties the buffer, and keeps its memory.
func (b *pageBuffer) reset() {
	*b = pageBuffer{text: b.text[:0], dataInMarkup: b.dataInMarkup[:0]}
}

func (b *pageBuffer) Write(p []byte) (int, error) {
	announced := b.lastSignal
	b.lastSignal = signalOf(p)

	var err error
	switch b.lastSignal {
	case noSignal:
		err = b.appendText(p, announced)
	case loopTurns:
		err = b.countTurn()
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// countTurn bounds the time of a loop that prints nothing.
func (b *pageBuffer) countTurn() error {
	b.turns++
	if b.turns > maxLoopTurns {
		return refuse.New(sinksafe.CodeTooLarge, "the page is over the limit of %d turns of loops", maxLoopTurns)
	}
	return nil
}

// appendText adds data if a signal has announced that, and otherwise the template's own text.
func (b *pageBuffer) appendText(p []byte, announced signal) error {
	if err := b.checkRoom(len(p)); err != nil {
		return err
	}
	isData := announced == contentFollows || announced == markupFollows
	if isData && hidesText(p) {
		p = invisible.Clean(string(p))
		if err := b.checkRoom(len(p)); err != nil { // cleaning can lengthen a text
			return err
		}
	}

	start := len(b.text)
	b.text = append(b.text, p...)
	if announced == markupFollows && len(p) > 0 {
		b.dataInMarkup = append(b.dataInMarkup, pagehost.Span{Start: start, End: len(b.text)})
	}
	return nil
}

func (b *pageBuffer) checkRoom(n int) error {
	if len(b.text)+n > maxPageBytes {
		return refuse.TooLarge("the page", maxPageBytes)
	}
	return nil
}

// hidesText reports whether p spells out a message that no reader sees, or overrides the order
// of its letters. Other text stays as it is, even with the bidi embeddings that names often
// bring along when they are copied.
func hidesText(p []byte) bool {
	const bidiOverrides = "\u202d\u202e"
	if !slices.ContainsFunc(p, isNonASCII) {
		return false
	}
	return bytes.ContainsAny(p, bidiOverrides) || invisible.Spells(string(p))
}

func isNonASCII(b byte) bool { return b >= utf8.RuneSelf }
