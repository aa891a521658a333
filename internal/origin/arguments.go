package origin

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/mention"
)

// anyCall accepts whatever the schema of some tool could.
var anyCall = data.Options{MaxBytes: math.MaxInt, MaxDepth: data.Deepest, CodeFence: true}

// arguments are the texts that the model put in a call.
type arguments struct {
	keys    []string
	scalars []string // the strings and the numbers
	// readable is false if the gate's decoder refuses them, so that nobody knows what a tool made of them.
	readable bool
}

// readArguments reads a call with the decoder that the gate uses.
func readArguments(raw []byte) arguments {
	unreadable := arguments{scalars: []string{string(raw)}}
	document, err := anyCall.Unwrap(raw, "json")
	if err != nil {
		return unreadable
	}
	args := arguments{readable: true}
	if data.Blank(document) {
		return args
	}
	tree, err := anyCall.ParseJSON(document)
	if err != nil {
		return unreadable
	}
	args.collect(&tree)
	return args
}

func (a *arguments) collect(v *data.Value) {
	if v.Key != "" {
		a.keys = append(a.keys, v.Key)
	}
	if v.Kind == data.String || v.Kind == data.Number {
		a.scalars = append(a.scalars, v.Text)
	}
	if digits := plainInteger(v); digits != "" {
		a.scalars = append(a.scalars, digits)
	}
	for i := range v.Items {
		a.collect(&v.Items[i])
	}
}

// plainInteger returns the digits of a whole number that is written otherwise, such as 4.2e7, in quotes or not.
func plainInteger(v *data.Value) string {
	if !strings.ContainsAny(v.Text, ".eE") || !data.IsNumber(v.Text) {
		return ""
	}
	const largest = 1e40 // which keeps the digits from outgrowing the call
	rough, err := strconv.ParseFloat(v.Text, 64)
	magnitude := math.Abs(rough)
	if err != nil || magnitude < 1 || magnitude > largest {
		return ""
	}
	literal, err := v.Literal()
	if err != nil {
		return ""
	}
	exact := data.ParseDecimal(string(literal))
	if !exact.IsInteger() {
		return ""
	}
	return exact.IntegerText()
}

// valuesIn returns the canonical values that a tool could take from some texts, as written or normalised.
func valuesIn(texts []string) []string {
	var values []string
	for _, text := range texts {
		for _, form := range forms(text) {
			values = slices.AppendSeq(values, mention.Values(form))
		}
	}
	return values
}

// forms returns a text, and what it is once decoded and once its numbers are normalised, if that differs.
func forms(text string) []string {
	all := []string{text}
	decoded := mention.Decoded(text)
	if decoded != text {
		all = append(all, decoded)
	}
	normalised := mention.NormaliseNumbers(decoded)
	if normalised != decoded {
		all = append(all, normalised)
	}
	return all
}
