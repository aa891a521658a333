package data

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Get returns an object's member, or nil.
func (v *Value) Get(key string) *Value {
	for i := 0; v != nil && v.Kind == Object && i < len(v.Items); i++ {
		if v.Items[i].Key == key {
			return &v.Items[i]
		}
	}
	return nil
}

// Exact returns the value of a number, or of a string that is exactly one, or nil.
func (v *Value) Exact() *big.Rat {
	if v.Kind != Number && (v.Kind != String || !IsNumber(v.Text)) {
		return nil
	}
	literal, err := v.Literal()
	if err != nil {
		return nil
	}
	exact, _ := new(big.Rat).SetString(string(literal))
	return exact
}

// JSON returns v as compact JSON, with its keys in order and its numbers as written.
func (v *Value) JSON() []byte { return v.appendJSON(nil, false) }

// Canonical returns the same text for equal values, however they were written. Stored
// approvals are bound to it, so a number counts as it was sent, and not as it was rounded.
func (v *Value) Canonical() []byte { return v.appendJSON(nil, true) }

func (v *Value) appendJSON(b []byte, canonical bool) []byte {
	if canonical && v.unrounded != nil {
		v = &Value{Kind: v.Kind, Text: *v.unrounded}
	}
	items, brackets := v.Items, "[]"
	switch v.Kind {
	case Null:
		return append(b, "null"...)
	case Bool:
		return strconv.AppendBool(b, v.True())
	case String:
		return appendQuoted(b, v.Text)
	case Number:
		literal, err := v.Literal()
		if canonical && err == nil {
			return append(b, ParseDecimal(string(literal)).canonical()...)
		}
		return append(b, literal...)
	case Object:
		if brackets = "{}"; canonical {
			items = slices.SortedFunc(slices.Values(items), func(a, b Value) int { return strings.Compare(a.Key, b.Key) })
		}
	}
	b = append(b, brackets[0])
	for i := range items {
		if i > 0 {
			b = append(b, ',')
		}
		if v.Kind == Object {
			b = append(appendQuoted(b, items[i].Key), ':')
		}
		b = items[i].appendJSON(b, canonical)
	}
	return append(b, brackets[1])
}

func appendQuoted(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // fails only on invalid UTF-8, which no parser lets in
	return b
}
