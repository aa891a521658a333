package gate

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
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
	case depth > data.Deepest:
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
