package mention

import (
	"bytes"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Parts yields each string, name and number of JSON, or else the whole text. A tool's output can
// be far larger than a call, so it builds no tree.
func Parts(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		document := jsontext.Value(strings.TrimPrefix(text, "\uFEFF"))
		if text != "" && !document.IsValid() {
			yield(text)
			return
		}
		decoder := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true)) // IsValid has looked for those
		for {
			token, err := decoder.ReadToken()
			if err != nil { // the end, since the document is valid
				return
			}
			if token.Kind() != jsontext.KindString && token.Kind() != jsontext.KindNumber {
				continue
			}
			part := token.String()
			if part != "" && !yield(part) {
				return
			}
		}
	}
}

// Values yields the whole of a text as a canonical value, and then each other one within it.
func Values(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		whole := Canonical(text)
		if !yield(whole) {
			return
		}
		r := newTokenizer(text)
		r.whole = whole
		for r.next() {
			for _, value := range r.last.Values {
				if value != whole && !yield(value) {
					return
				}
			}
			r.skipHan()
		}
	}
}
