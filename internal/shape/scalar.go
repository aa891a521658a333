package shape

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/internal/data"
)

// scalar sets dst from v. Like the functions below, it returns why it could
// not, or "".
func scalar(s *Shape, dst reflect.Value, v *data.Value, quotedNumbers bool) string {
	text, isText := textOf(v)
	switch s.Kind {
	case Bool:
		return setBool(dst, v, s.quoted)
	case String:
		if !isText {
			return "must be a string"
		}
		dst.SetString(text)
	case Bytes:
		b, err := base64.StdEncoding.Strict().DecodeString(text)
		if !isText || err != nil {
			return "must be a base64 string"
		}
		dst.SetBytes(b)
	case Duration:
		d, err := time.ParseDuration(text)
		if !isText || err != nil {
			return `must be a duration with a unit, such as "90s"`
		}
		dst.SetInt(int64(d))
	default:
		if v.Kind == data.Number || quotedNumbers && v.Kind == data.String && data.IsNumber(text) {
			return setNumber(s.Kind, dst, v)
		}
		if s.Kind == Int || s.Kind == Uint {
			return "must be an integer"
		}
		return "must be a number"
	}
	return ""
}

// textOf returns a string's content, or a bare YAML scalar exactly as written.
// A spelt-out null is not text.
func textOf(v *data.Value) (string, bool) {
	return v.Text, v.Kind == data.String || v.Bare && (v.Kind != data.Null || v.Text == "")
}

// yamlBools are text in YAML 1.2, but have only one meaning for a bool.
var yamlBools = map[string]bool{"yes": true, "on": true, "no": false, "off": false}

func setBool(dst reflect.Value, v *data.Value, quoted bool) string {
	if v.Kind == data.Bool || quoted && (v.Text == "true" || v.Text == "false") {
		dst.SetBool(v.True())
		return ""
	}
	b, ok := yamlBools[strings.ToLower(v.Text)]
	if !ok || !v.Bare {
		return "must be true or false"
	}
	dst.SetBool(b)
	return ""
}

func setNumber(kind Kind, dst reflect.Value, v *data.Value) string {
	number, err := v.Literal()
	switch {
	case err != nil:
		return err.Error()
	case kind == Number:
		dst.SetString(string(number))
		return ""
	case kind == Float:
		return setFloat(dst, string(number))
	}
	return setInteger(dst, string(number))
}

// exact returns the value of a literal that Literal has bounded.
func exact(literal string) *big.Rat {
	r, _ := new(big.Rat).SetString(literal)
	return r
}

func setInteger(dst reflect.Value, literal string) string {
	if literal == "-0" || strings.ContainsAny(literal, ".eE") {
		r := exact(literal)
		if !r.IsInt() {
			return "must be an integer"
		}
		literal = r.Num().String()
	}
	bits := dst.Type().Bits()
	if dst.CanUint() {
		n, err := strconv.ParseUint(literal, 10, bits)
		if err != nil {
			return fmt.Sprintf("must be between 0 and %d", uint64(math.MaxUint64)>>(64-bits))
		}
		dst.SetUint(n)
		return ""
	}
	n, err := strconv.ParseInt(literal, 10, bits)
	if err != nil {
		limit := int64(math.MaxInt64) >> (64 - bits)
		return fmt.Sprintf("must be between %d and %d", -limit-1, limit)
	}
	dst.SetInt(n)
	return ""
}

// setFloat takes the nearest float to a fraction such as 0.1, but does not turn
// one integer into another, or a number that is not zero into zero.
func setFloat(dst reflect.Value, literal string) string {
	bits := dst.Type().Bits()
	x, err := strconv.ParseFloat(literal, bits)
	if err != nil || x == 0 && literal != "0" && exact(literal).Sign() != 0 {
		return "is out of range"
	}
	if math.Abs(x) >= 1<<24 { // below this, every integer fits even a float32
		want := exact(literal)
		held, printed := new(big.Rat).SetFloat64(x), exact(strconv.FormatFloat(x, 'e', -1, bits))
		if want.IsInt() && want.Cmp(held) != 0 && want.Cmp(printed) != 0 {
			return "has too many digits to be held exactly"
		}
	}
	dst.SetFloat(x)
	return ""
}
