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
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// RedactJSON redacts each string, name and number of one JSON value, with its escapes
// decoded, and keeps all else byte for byte. A number that is masked becomes a string, and
// a name gets a count so that it stays unique. A finding's offsets are the whole token's.
func (r Redactor) RedactJSON(document []byte) ([]byte, error) {
	if r.rules == nil {
		return nil, refuse.Zero()
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var out []byte
	var label string // a value is read after its name, which can show what it is
	var start, end, copied, maskedNames int
	tokens := Redactor{r.rules, func(f Finding) {
		if r.observe != nil {
			r.observe(Finding{f.Rule, f.Action, start, end})
		}
	}}
	keys, err := r.privateKeys(document)
	if err != nil {
		return nil, err
	}
	for done := false; !done; done = dec.StackDepth() == 0 {
		previous := end
		token, err := dec.ReadToken()
		if err != nil { // its text could quote a secret
			return nil, refuse.New(sinksafe.CodeSyntax, "the text is not valid JSON after byte %d", previous)
		}
		end = int(dec.InputOffset())
		start = end - len(bytes.TrimLeft(document[previous:end], " \t\r\n,:"))
		if token.Kind() != '"' && token.Kind() != '0' {
			label = ""
			continue
		}
		text := token.String()
		redacted, err := tokens.Redact(label + text)
		if err != nil {
			return nil, err
		}
		redacted, label = strings.TrimPrefix(redacted, label), ""
		within, n := dec.StackIndex(dec.StackDepth())
		isValue := within != '{' || n%2 == 0
		if !isValue {
			if redacted != text {
				maskedNames++
				redacted = fmt.Sprint(redacted, " ", maskedNames)
			} else if name := strings.ToLower(text); strings.Contains(name, "secret") || strings.HasSuffix(name, "authorization") {
				label = text + ": "
			}
		}
		for len(keys) > 0 && keys[0].End <= start {
			keys = keys[1:]
		}
		if isValue && token.Kind() == '"' && len(keys) > 0 && keys[0].Start < end && (keys[0].Start < start || keys[0].End > end) {
			tokens.observe(keys[0])
			redacted = "[REDACTED:private_key]"
		}
		if redacted != text {
			out, _ = jsontext.AppendQuote(append(out, document[copied:start]...), redacted) // it mends invalid UTF-8
			copied = end
		}
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, refuse.New(sinksafe.CodeSyntax, "the text goes on after the JSON value, at byte %d", end)
	}
	return append(out, document[copied:]...), nil
}

// privateKeys finds the keys in a document as it is written, since one may come as a list of its lines.
func (r Redactor) privateKeys(document []byte) ([]Finding, error) {
	if !bytes.Contains(document, []byte("PRIVATE KEY")) {
		return nil, nil
	}
	findings, err := Redactor{rules: r.rules}.Find(string(document))
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Rule != "private_key" || f.Action != Mask }), err
}
