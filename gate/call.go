package gate

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Call is what the model asked for.
type Call struct {
	// ID is the provider's. Within an hour, a call with the same ID, name and arguments
	// in the same conversation does not run again, unless its tool is [Tool.ReadOnly].
	// Without an ID, that is not checked.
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

// argumentsAsJSON returns the arguments as text, however the application gave them.
func (c Call) argumentsAsJSON() ([]byte, error) {
	switch {
	case c.CutShort:
		return nil, refuse.New(sinksafe.CodeTruncated, "the call was cut short; send all of it again, shorter if need be")
	case c.Decoded == nil:
		return c.Arguments, nil
	case len(c.Arguments) > 0:
		return nil, refuse.New(sinksafe.CodeInvalidValue, "the application gave the arguments twice")
	}
	return data.EncodeExactly(c.Decoded)
}
