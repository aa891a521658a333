package param

import (
	"bytes"
	"slices"
	"text/template/parse"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/pagehost"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A signal is how a running template tells its pageBuffer what comes next: it writes a
// byte of signalBytes. The buffer knows one by its address, which no data can have.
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
	for s := range signalCount {
		if len(written) == 1 && &written[0] == &signalBytes[s] {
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
	last         signal // that the last write sent
}

func (b *pageBuffer) Write(p []byte) (int, error) {
	announced := b.last
	b.last = signalOf(p)
	switch {
	case b.last == loopTurns:
		b.turns++
	case b.last != noSignal:
	case len(b.text)+len(p) > maxPageBytes:
		return 0, refuse.TooLarge("the page", maxPageBytes)
	case announced == contentFollows, announced == markupFollows:
		b.writeData(p, announced)
	default:
		b.text = append(b.text, p...)
	}
	if b.turns > maxDataValues {
		return 0, refuse.New(sinksafe.CodeTooLarge, "the page is over the limit of %d turns of loops", maxDataValues)
	}
	if len(b.text) > maxPageBytes { // cleaning can lengthen a text
		return 0, refuse.TooLarge("the page", maxPageBytes)
	}
	return len(p), nil
}

func (b *pageBuffer) writeData(p []byte, announced signal) {
	start := len(b.text)
	if hidesText(p) {
		p = invisible.Clean(string(p))
	}
	b.text = append(b.text, p...)
	if announced == markupFollows && len(b.text) > start {
		b.dataInMarkup = append(b.dataInMarkup, pagehost.Span{Start: start, End: len(b.text)})
	}
}

// hidesText reports whether p spells out a message that no reader sees, or overrides the order
// of its letters. Other text stays as it is, with the embeddings that names are copied with.
func hidesText(p []byte) bool {
	const overrides = "\u202d\u202e"
	isASCII := !slices.ContainsFunc(p, func(b byte) bool { return b >= utf8.RuneSelf })
	return !isASCII && (bytes.ContainsAny(p, overrides) || invisible.Spells(string(p)))
}
