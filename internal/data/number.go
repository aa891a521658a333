package data

import (
	"cmp"
	"encoding/json"
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// These bound the cost of a number to whichever library reads it next.
const (
	maxNumberBytes = 400
	maxExponent    = 999
)

var errHugeNumber = errors.New("is a number over the limit of 400 characters or an exponent of 999")

// IsNumber reports whether s is exactly one number in JSON's syntax.
func IsNumber(s string) bool {
	s = strings.TrimPrefix(s, "-")
	rest, ok := cutDigits(s)
	if !ok || s[0] == '0' && len(s)-len(rest) > 1 {
		return false
	}
	if fraction, found := strings.CutPrefix(rest, "."); found {
		if rest, ok = cutDigits(fraction); !ok {
			return false
		}
	}
	if len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		if rest = rest[1:]; rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		rest, ok = cutDigits(rest)
	}
	return ok && rest == ""
}

func cutDigits(s string) (rest string, found bool) {
	i := 0
	for i < len(s) && '0' <= s[i] && s[i] <= '9' {
		i++
	}
	return s[i:], i > 0
}

func checkSize(number string) error {
	if len(number) > maxNumberBytes {
		return errHugeNumber
	}
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		if exp, err := strconv.Atoi(number[i+1:]); err != nil || exp > maxExponent || exp < -maxExponent {
			return errHugeNumber
		}
	}
	return nil
}

// The numbers of YAML 1.2's core schema.
var (
	yamlDecimal   = regexp.MustCompile(`^([-+]?)(?:([0-9]+)(?:\.([0-9]*))?|\.([0-9]+))([eE][-+]?[0-9]+)?$`)
	yamlRadix     = regexp.MustCompile(`^0(?:o[0-7]+|x[0-9a-fA-F]+)$`)
	yamlNonFinite = regexp.MustCompile(`^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$`)
	// YAML 1.1 reads these in base 8 and YAML 1.2 in base 10, and the two differ.
	yamlAmbiguous = regexp.MustCompile(`^[-+]?0+[1-7][0-7]+$`)
)

func isYAMLNumber(s string) bool {
	return IsNumber(s) || strings.IndexByte("+-.0123456789", s[0]) >= 0 &&
		(yamlDecimal.MatchString(s) || yamlRadix.MatchString(s) || yamlNonFinite.MatchString(s))
}

// yamlNumber respells a YAML number for JSON.
func yamlNumber(s string) (json.Number, error) {
	switch {
	case len(s) > maxNumberBytes:
		return "", errHugeNumber
	case yamlAmbiguous.MatchString(s):
		return "", errors.New("has a leading zero, so it could be octal or decimal; drop the zero, start it with 0o, or quote it")
	case yamlRadix.MatchString(s):
		n, _ := new(big.Int).SetString(s, 0)
		return json.Number(n.String()), nil
	}
	m := yamlDecimal.FindStringSubmatch(s)
	if m == nil {
		return "", errors.New("must be a finite number")
	}
	number := strings.TrimPrefix(m[1], "+") + cmp.Or(strings.TrimLeft(m[2], "0"), "0")
	if fraction := m[3] + m[4]; fraction != "" {
		number += "." + fraction
	}
	number += m[5]
	return json.Number(number), checkSize(number)
}
