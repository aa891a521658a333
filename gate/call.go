package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Call is what the model asked for.
type Call struct {
	// ID is the provider's. Within an hour, a call with the same ID, name and arguments
	// in the same conversation does not run again. Without one, that is not checked.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Arguments is the JSON as the model wrote it.
	Arguments []byte `json:"arguments,omitempty"`
	// Decoded stands in for Arguments where a framework has already decoded them. A
	// float that may have been rounded on the way is refused.
	Decoded map[string]any `json:"-"`
	// CutShort says that the provider stopped before the model had finished, as with
	// the finish reason "length". Such a call is refused even if its JSON is whole.
	CutShort bool `json:"cut_short,omitempty"`
}

func (c Call) raw() ([]byte, error) {
	switch {
	case c.CutShort:
		return nil, refuse.New(sinksafe.CodeTruncated, "the call was cut short; send all of it again, shorter if need be")
	case c.Decoded == nil:
		return c.Arguments, nil
	case len(c.Arguments) > 0:
		return nil, refuse.New(sinksafe.CodeInvalidValue, "the application gave the arguments twice")
	}
	if err := checkExact(reflect.ValueOf(c.Decoded), 0); err != nil {
		return nil, err
	}
	raw, err := json.Marshal(c.Decoded)
	if err != nil {
		return nil, refuse.New(sinksafe.CodeInvalidValue, "the arguments are not JSON values")
	}
	return raw, nil
}

// checkExact refuses a float that more than one written number would have become.
func checkExact(v reflect.Value, depth int) error {
	switch kind := v.Kind(); {
	case depth > 1000:
		return refuse.New(sinksafe.CodeTooDeep, "the arguments are nested too deeply")
	case kind == reflect.Interface:
		return checkExact(v.Elem(), depth)
	case kind == reflect.Map, kind == reflect.Slice:
		for _, item := range v.Seq2() {
			if err := checkExact(item, depth+1); err != nil {
				return err
			}
		}
	case v.CanFloat():
		x, limit, digits := math.Abs(v.Float()), float64(1<<53), 15
		if kind == reflect.Float32 {
			limit, digits = 1<<24, 6
		}
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, v.Type().Bits()), "e")
		if x >= limit || x != math.Trunc(x) && len(mantissa)-len(".") > digits {
			return refuse.New(sinksafe.CodeInvalidValue, "the number %v may have been rounded; send it as a string, or with fewer digits", v)
		}
	}
	return nil
}

// A Result answers a Call.
type Result struct {
	ID string // the call's
	// Content is for the model: a string that the tool returned, any other value as
	// JSON, or why the call was refused or failed.
	Content string
	IsError bool
	Code    string // one of sinksafe's codes, if IsError
	// Screened says that Content has been through a redactor, which Value has not.
	Screened bool

	Value any   // what the tool returned
	Err   error // for the program, and not for the model
	// Evidence is the reviewer's, if one saw the call.
	Evidence Evidence
	// Pending is set if the call waits for approval. Do not give such a result to the
	// model yet; pass it to [Gate.Resume] once the person has answered.
	Pending *Pending
}

// Failf returns an error whose text the model may read. Of a tool's other errors, unless
// they are rejections, it learns only that the tool failed, and whether a file was missing,
// was there already, or time ran out.
func Failf(format string, args ...any) error {
	return refuse.New(sinksafe.CodeToolFailed, format, args...)
}

func failure(id string, err error) Result {
	r := Result{ID: id, Content: "the tool failed", IsError: true, Code: sinksafe.CodeToolFailed, Err: err}
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		r.Content, r.Code = rejection.Error(), rejection.Code
		return r
	}
	for _, known := range []error{fs.ErrNotExist, fs.ErrExist, context.DeadlineExceeded} {
		if errors.Is(err, known) {
			r.Content += ": " + known.Error()
		}
	}
	return r
}

func success(id string, value any) Result {
	switch v := value.(type) {
	case string:
		return Result{ID: id, Content: v, Value: value}
	case interface{ ForModel() string }:
		return Result{ID: id, Content: v.ForModel(), Value: value}
	}
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		return failure(id, errors.Join(Failf("the tool ran, but its result cannot be shown"), err))
	}
	return Result{ID: id, Content: strings.TrimSuffix(text.String(), "\n"), Value: value}
}

func (g *Gate) redact(r Result) Result {
	if g.redactor == nil {
		return r
	}
	var err error
	if document := []byte(r.Content); json.Valid(document) {
		document, err = g.redactor.RedactJSON(document)
		r.Content = string(document)
	} else {
		r.Content, err = g.redactor.Redact(r.Content)
	}
	if err != nil {
		r.Content, r.Err = "the result is withheld, because it did not pass screening; do not repeat the call", errors.Join(r.Err, err)
		r.IsError, r.Code = true, cmp.Or(r.Code, sinksafe.Code(err), sinksafe.CodeUnavailable)
	}
	r.Screened = true
	return r
}
