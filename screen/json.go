package screen

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/label"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// RedactJSON redacts each string, name and number of one JSON value, with its escapes
// decoded, and keeps all else byte for byte. A name can give its value away, as in [Redactor.Redact].
// A number that is masked becomes a string, and a name gets a count so that it stays unique.
// A finding's offsets are the whole token's.
func (r Redactor) RedactJSON(document []byte) ([]byte, error) {
	if r.rules == nil {
		return nil, refuse.Zero()
	}
	keys, err := r.privateKeys(document)
	if err != nil {
		return nil, err
	}
	j := jsonRedactor{Redactor: r, document: document, keys: keys}
	if r.rules.hasLabels() {
		j.values, _ = new(label.Scanner).Scan(document, true)
	}

	dec := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	end := 0
	for done := false; !done; done = dec.StackDepth() == 0 {
		previous := end
		next, err := dec.ReadToken()
		if err != nil { // its text could quote a secret
			return nil, refuse.New(sinksafe.CodeSyntax, "the text is not valid JSON after byte %d", previous)
		}
		end = int(dec.InputOffset())
		if next.Kind() != '"' && next.Kind() != '0' {
			continue
		}
		within, count := dec.StackIndex(dec.StackDepth())
		err = j.redactToken(token{
			text:     next.String(),
			start:    end - len(bytes.TrimLeft(document[previous:end], " \t\r\n,:")),
			end:      end,
			isString: next.Kind() == '"',
			isName:   within == '{' && count%2 == 1,
		})
		if err != nil {
			return nil, err
		}
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, refuse.New(sinksafe.CodeSyntax, "the text goes on after the JSON value, at byte %d", end)
	}
	return append(j.out, document[j.copied:]...), nil
}

// A token is a string, a name or a number.
type token struct {
	text             string // decoded
	start, end       int    // in the document
	isString, isName bool
}

// A jsonRedactor rewrites a document, a token at a time.
type jsonRedactor struct {
	Redactor
	document []byte

	// What only the document as a whole shows, from the current token on.
	keys   []Finding
	values []label.Value

	previous    token
	out         []byte
	copied      int // of the document, to out
	maskedNames int
}

func (j *jsonRedactor) redactToken(t token) error {
	inToken := Redactor{rules: j.rules}
	if j.observe != nil {
		inToken.observe = func(f Finding) { j.observe(Finding{f.Rule, f.Action, t.start, t.end}) }
	}
	known := slices.Concat(j.labelledIn(t), j.keyLineIn(t), j.awsSecretIn(t))
	j.previous = t
	redacted, err := inToken.redact(t.text, known)
	if err != nil || redacted == t.text {
		return err
	}
	if t.isName {
		j.maskedNames++
		redacted = fmt.Sprint(redacted, " ", j.maskedNames)
	}
	j.out = append(j.out, j.document[j.copied:t.start]...)
	j.out, _ = jsontext.AppendQuote(j.out, redacted) // it mends invalid UTF-8
	j.copied = t.end
	return nil
}

// labelledIn returns the parts of a token that a label before it gives away.
func (j *jsonRedactor) labelledIn(t token) []match {
	for len(j.values) > 0 && j.values[0].End <= t.start {
		j.values = j.values[1:]
	}
	var matches []match
	offsets := newDecodedOffsets(j.document, t)
	for _, value := range j.values {
		if value.Start >= t.end {
			break
		}
		r := j.rules.byLabel[value.Kind]
		if r == nil || value.Label >= t.start || value.Start < t.start || t.isName {
			continue
		}
		start := offsets.of(value.Start)
		end := offsets.of(value.End)
		if start < end {
			matches = append(matches, match{r, start, end})
		}
	}
	return matches
}

// decodedOffsets turns rising offsets in a document into offsets in one token's text.
type decodedOffsets struct {
	document         []byte
	written, decoded int // the last pair
	end, length      int // of the token's text, as written and decoded
}

func newDecodedOffsets(document []byte, t token) decodedOffsets {
	d := decodedOffsets{document: document, written: t.start, end: t.end, length: len(t.text)}
	if t.isString {
		d.written++
		d.end--
	}
	return d
}

func (d *decodedOffsets) of(offset int) int {
	if offset >= d.end {
		return d.length
	}
	if offset > d.written {
		literal := slices.Concat([]byte{'"'}, d.document[d.written:offset], []byte{'"'})
		text, _ := jsontext.AppendUnquote(nil, literal) // it mends invalid UTF-8, as the decoder does
		d.written = offset
		d.decoded = min(d.decoded+len(text), d.length)
	}
	return d.decoded
}

// keyLineIn returns all of a string that is one part of a private key.
func (j *jsonRedactor) keyLineIn(t token) []match {
	for len(j.keys) > 0 && j.keys[0].End <= t.start {
		j.keys = j.keys[1:]
	}
	if t.isName || !t.isString || t.text == "" || len(j.keys) == 0 {
		return nil
	}
	key := j.keys[0]
	isWithinToken := t.start <= key.Start && key.End <= t.end
	if key.Start >= t.end || isWithinToken {
		return nil
	}
	end := len(t.text)
	if j.document[key.End-1] == '-' { // what follows its last line is no part of it
		offsets := newDecodedOffsets(j.document, t)
		end = offsets.of(key.End)
	}
	return []match{{j.rules.named(key.Rule), 0, end}}
}

// awsSecretIn applies the one pattern that spans a name and its value.
func (j *jsonRedactor) awsSecretIn(t token) []match {
	if !j.previous.isName || !strings.Contains(strings.ToLower(j.previous.text), "secret") {
		return nil
	}
	name := j.previous.text + ": "
	s := scanner{rules: j.rules, text: []byte(name + t.text)}
	s.scan(true)
	var matches []match
	for _, m := range s.matches {
		if m.name == "aws_secret" && m.start == len(name) {
			matches = append(matches, match{m.rule, 0, m.end - len(name)})
		}
	}
	return matches
}

// privateKeys finds the keys in a document as it is written, since one may come as a list of its lines.
func (r Redactor) privateKeys(document []byte) ([]Finding, error) {
	if !bytes.Contains(document, []byte("PRIVATE KEY")) {
		return nil, nil
	}
	findings, err := Redactor{rules: r.rules}.Find(string(document))
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Rule != "private_key" || f.Action != Mask }), err
}
