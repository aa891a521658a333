package sinksafe

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
)

// maxMessage is the most bytes that Rejection.Error spends on fields.
const maxMessage = 1800

// A Rejection is a refusal by a policy, a grant or a sink. It is always returned
// as a *Rejection. A failure of the effect itself, such as a missing file or a
// broken connection, is an ordinary error and never a Rejection.
type Rejection struct {
	// Code says what kind of refusal this is. It is one of the Code constants.
	Code string
	// Reason tells the model what was wrong and what to do instead.
	Reason string
	// Fields lists the bad fields of a document, up to a thousand of them.
	Fields []FieldError
	// Detail is for the operator. It is logged but is no part of Error, and may
	// hold host paths and addresses.
	Detail string `json:"-"`
}

// A FieldError is one bad field of a document.
type FieldError struct {
	Path   string // such as "items[0].qty", or "$" for the whole document
	Reason string // such as "must be at least 1"
}

// Error returns a short text that is fit to show the model.
func (r *Rejection) Error() string {
	if len(r.Fields) == 0 {
		return r.Reason
	}
	return r.Reason + ": " + describe(r.Fields)
}

// LogValue implements [slog.LogValuer]. Unlike Error, it includes the detail.
func (r *Rejection) LogValue() slog.Value {
	attrs := []slog.Attr{slog.String("code", r.Code), slog.String("reason", r.Error())}
	if r.Detail != "" {
		attrs = append(attrs, slog.String("detail", r.Detail))
	}
	return slog.GroupValue(attrs...)
}

// Code returns the code of the Rejection in err's chain, or "" if there is none.
func Code(err error) string {
	if r, ok := errors.AsType[*Rejection](err); ok {
		return r.Code
	}
	return ""
}

// describe names as many fields as fit, stating each reason once.
func describe(fields []FieldError) string {
	var reasons []string
	paths := map[string][]string{}
	size := 0
	shown := 0
	for _, f := range fields {
		_, known := paths[f.Reason]
		size += len(f.Path) + len(", ")
		if !known {
			size += len(f.Reason) + len("; ")
		}
		if size > maxMessage {
			break
		}
		if !known {
			reasons = append(reasons, f.Reason)
		}
		paths[f.Reason] = append(paths[f.Reason], f.Path)
		shown++
	}
	parts := make([]string, len(reasons))
	for i, reason := range reasons {
		parts[i] = strings.Join(paths[reason], ", ") + ": " + reason
	}
	if shown < len(fields) {
		parts = append(parts, fmt.Sprintf("and at least %d more", len(fields)-shown))
	}
	return strings.Join(parts, "; ")
}
