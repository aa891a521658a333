package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Result answers a Call.
type Result struct {
	ID string // the call's
	// Content is for the model: a string that the tool returned, what its value's method
	// ForModel() string gives, any other value as JSON, or why the call was refused or failed.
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
	content, err := contain.Call(func() (string, error) { return forModel(value) })
	if err != nil {
		return failure(id, errors.Join(Failf("the tool ran, but its result cannot be shown"), err))
	}
	return Result{ID: id, Content: content, Value: value}
}

func forModel(value any) (string, error) {
	switch v := value.(type) {
	case string:
		return v, nil
	case interface{ ForModel() string }:
		return v.ForModel(), nil
	}
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	err := enc.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

func (g *Gate) redact(r Result) Result {
	if g.redactor == nil {
		return r
	}
	var err error
	r.Content, err = contain.Call(func() (string, error) {
		if document := []byte(r.Content); json.Valid(document) {
			document, err := g.redactor.RedactJSON(document)
			return string(document), err
		}
		return g.redactor.Redact(r.Content)
	})
	if err != nil {
		r.Content, r.Err = "the result is withheld, because it did not pass screening; do not repeat the call", errors.Join(r.Err, err)
		r.IsError, r.Code = true, cmp.Or(r.Code, sinksafe.Code(err), sinksafe.CodeUnavailable)
	}
	r.Screened = true
	return r
}
