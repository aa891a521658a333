package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The kinds of token that hold text, as jsontext names them.
const (
	kindString = '"'
	kindNumber = '0'
	kindObject = '{'
)

// JSON redacts each string, name and number of one JSON value, and keeps all else byte for
// byte. It reports a match with the offsets of its whole token.
func JSON(rules *RuleSet, document []byte, report Report) ([]byte, error) {
	if rules == nil {
		return nil, refuse.Zero()
	}
	spanning, err := findSpanning(rules, document)
	if err != nil {
		return nil, err
	}
	rewriter := jsonRewriter{rules: rules, report: report, document: document, spanning: spanning}
	if err := eachToken(document, rewriter.redact); err != nil {
		return nil, err
	}
	return append(rewriter.out, document[rewriter.copied:]...), nil
}

// A token is a string, a name or a number.
type token struct {
	text       string // decoded
	start, end int    // in the document
	isString   bool   // a name is one too
	isName     bool
}

// eachToken gives visit each token of a document, which must be one JSON value.
func eachToken(document []byte, visit func(token) error) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	end := 0
	for {
		previousEnd := end
		next, err := decoder.ReadToken()
		if err != nil { // its text could quote a secret
			return refuse.New(sinksafe.CodeSyntax, "the text is not valid JSON after byte %d", previousEnd)
		}
		end = int(decoder.InputOffset())

		if next.Kind() == kindString || next.Kind() == kindNumber {
			written := bytes.TrimLeft(document[previousEnd:end], " \t\r\n,:")
			container, tokensRead := decoder.StackIndex(decoder.StackDepth())
			err := visit(token{
				text:     next.String(),
				start:    end - len(written),
				end:      end,
				isString: next.Kind() == kindString,
				isName:   container == kindObject && tokensRead%2 == 1,
			})
			if err != nil {
				return err
			}
		}
		if decoder.StackDepth() == 0 {
			break
		}
	}
	_, err := decoder.ReadToken()
	if !errors.Is(err, io.EOF) {
		return refuse.New(sinksafe.CodeSyntax, "the text goes on after the JSON value, at byte %d", end)
	}
	return nil
}

// A jsonRewriter copies a document, and replaces the tokens in which a rule masks something.
type jsonRewriter struct {
	rules    *RuleSet
	report   Report
	document []byte
	spanning spanning

	out         []byte
	copied      int // how much of the document out stands for
	maskedNames int
}

func (w *jsonRewriter) redact(t token) error {
	redacted, err := redactText(w.rules, t.text, w.spanning.partsIn(t), w.reportFor(t))
	if err != nil {
		return err
	}
	if redacted == t.text {
		return nil
	}
	if t.isName { // a count keeps it unique
		w.maskedNames++
		redacted = fmt.Sprint(redacted, " ", w.maskedNames)
	}
	w.out = append(w.out, w.document[w.copied:t.start]...)
	w.out, _ = jsontext.AppendQuote(w.out, redacted) // its only error is invalid UTF-8, which it replaces
	w.copied = t.end
	return nil
}

// reportFor returns a Report that gives the offsets of t.
func (w *jsonRewriter) reportFor(t token) Report {
	report := w.report
	if report == nil {
		return nil
	}
	return func(m Match) { report(Match{m.Rule, t.start, t.end}) }
}

// decodedOffsets turns rising offsets in a document into offsets in one token's text.
type decodedOffsets struct {
	document []byte
	end      int // of the token's text in the document
	length   int // of its decoded text

	// The last offset that was turned, and what it became.
	written, decoded int
}

func newDecodedOffsets(document []byte, t token) decodedOffsets {
	offsets := decodedOffsets{document: document, written: t.start, end: t.end, length: len(t.text)}
	if t.isString { // leave out its quotes
		offsets.written++
		offsets.end--
	}
	return offsets
}

func (d *decodedOffsets) of(offset int) int {
	if offset >= d.end {
		return d.length
	}
	if offset > d.written {
		literal := slices.Concat([]byte{'"'}, d.document[d.written:offset], []byte{'"'})
		text, _ := jsontext.AppendUnquote(nil, literal) // it replaces invalid UTF-8, as the decoder does
		d.written = offset
		d.decoded = min(d.decoded+len(text), d.length)
	}
	return d.decoded
}
