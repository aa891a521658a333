package tags

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-playground/validator/v10"
)

// The validator is asked about one value at a time, and never walks a struct
// itself: it would skip elements, and could not tell zero from absent.
var validate = sync.OnceValue(func() *validator.Validate { return validator.New() })

// formats are the rules that leave no room for free text.
var formats = strings.Fields(`
	oneof oneofci eq eq_ignore_case
	alpha alphanum alphaunicode alphanumunicode boolean number numeric hexadecimal
	email e164 url http_url https_url uri origin urn_rfc2141 urn_rfc8141
	hostname hostname_rfc1123 hostname_label hostname_port fqdn dns_rfc1035_label
	ip ipv4 ipv6 cidr cidrv4 cidrv6 mac
	uuid uuid3 uuid4 uuid5 uuid7 uuid_rfc4122 uuid3_rfc4122 uuid4_rfc4122 uuid5_rfc4122 ulid mongodb
	md4 md5 sha256 sha384 sha512 ripemd128 ripemd160 tiger128 tiger160 tiger192
	base32 base64 base64url base64rawurl jwt
	datetime duration timezone latitude longitude semver cve
	iscolor hexcolor rgb rgba hsl hsla cmyk
	isbn isbn10 isbn13 issn ssn ein credit_card luhn_checksum bic bic_iso_9362_2014
	eth_addr eth_addr_checksum btc_addr btc_addr_bech32
	country_code eu_country_code iso3166_1_alpha2 iso3166_1_alpha2_eu iso3166_1_alpha3 iso3166_1_alpha3_eu
	iso3166_2 iso4217 bcp47_language_tag bcp47_strict_language_tag
	postcode_iso3166_alpha2 postcode_iso3166_alpha2_field`)

// rulesWithIO would open a file or look up a name that the model chose.
var rulesWithIO = strings.Fields(`
	file filepath dir dirpath image mimetype uds_exists unix_addr
	ip_addr ip4_addr ip6_addr tcp_addr tcp4_addr tcp6_addr udp_addr udp4_addr udp6_addr`)

// rulesOfFlow steer the validator's own walk, which is not used.
var rulesOfFlow = strings.Fields(`structonly nostructlevel skip_unless keys endkeys`)

// isFormat reports whether every alternative of tag is a format.
func isFormat(tag string) bool {
	for rule := range strings.SplitSeq(tag, "|") {
		name, _, _ := strings.Cut(rule, "=")
		admitsOnlyEmpty := rule == "len=0" || rule == "isdefault"
		if !slices.Contains(formats, name) && !admitsOnlyEmpty {
			return false
		}
	}
	return true
}

// A tagCheck returns why a value breaks its rules, or "".
type tagCheck func(value, parent reflect.Value) string

// compileTags returns the check for values of type t, or nil if there are no tags.
func compileTags(tags []string, t, parent reflect.Type) (tagCheck, error) {
	if len(tags) == 0 {
		return nil, nil
	}
	for _, tag := range tags {
		for rule := range strings.SplitSeq(tag, "|") {
			if err := checkRule(rule, t, parent); err != nil {
				return nil, fmt.Errorf("rule %q: %w", rule, err)
			}
		}
	}
	all := strings.Join(tags, ",")
	boundsOpenValue := t.Kind() == reflect.Interface && slices.ContainsFunc(tags, isBound)
	return func(value, parent reflect.Value) string {
		if boundsOpenValue {
			value = asNumber(value)
		}
		if value.CanAddr() { // saves a copy
			value = value.Addr()
		}
		broken, err := run(all, value.Interface(), parent)
		switch {
		case err != nil: // such as "unique" on values that cannot be compared
			return "cannot be checked against its rules"
		case broken != nil:
			return explain(broken, parent)
		}
		return ""
	}, nil
}

// isBound reports whether a rule limits a number, or the length of anything else.
func isBound(rule string) bool {
	name, _, _ := strings.Cut(rule, "=")
	return slices.Contains([]string{"min", "max", "gt", "gte", "lt", "lte"}, name)
}

// asNumber returns a json.Number as a float, since the validator would count its digits.
func asNumber(value reflect.Value) reflect.Value {
	number, ok := reflect.TypeAssert[json.Number](value)
	if !ok {
		return value
	}
	x, _ := number.Float64() // one that is too large is infinite, and so past any bound
	return reflect.ValueOf(x)
}

// run returns the first rule that value breaks. The error is the validator's
// panic, which is how it reports a rule that does not fit.
func run(tags string, value any, parent reflect.Value) (broken validator.FieldError, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	var other any
	if parent.IsValid() {
		other = parent.Addr().Interface()
	}
	err = validate().VarWithValue(value, other, tags)
	if list, ok := errors.AsType[validator.ValidationErrors](err); ok {
		return list[0], nil
	}
	return nil, err
}

// checkRule returns an error at start-up for a rule that would otherwise panic, or pass, on every call.
func checkRule(rule string, t, parent reflect.Type) error {
	name, param, _ := strings.Cut(rule, "=")
	switch {
	case slices.Contains(rulesWithIO, name):
		return errors.New("it would touch the disk or the network; use allowlist.Dir or allowlist.Hosts")
	case slices.Contains(rulesOfFlow, name), rule == "":
		return errors.New("it cannot be used here")
	case t.Kind() == reflect.Struct && t != reflect.TypeFor[time.Time]():
		return fmt.Errorf("it cannot apply to the struct %v", t)
	case t == reflect.TypeFor[json.Number]() && isBound(rule):
		return errors.New("on a json.Number it would count the digits; use an integer or a float")
	}
	for _, other := range fieldsNamed(name, param) {
		if !hasField(parent, other) {
			return fmt.Errorf("there is no field %s beside this one", other)
		}
	}
	return tryRule(rule, t, parent)
}

// tryRule runs a rule on a zero value, which makes the validator report one that does not fit the type.
func tryRule(rule string, t, parent reflect.Type) error {
	sample := reflect.New(t)
	if t.Kind() == reflect.Slice {
		sample.Elem().Set(reflect.MakeSlice(t, 1, 1))
	}
	var within reflect.Value
	if parent != nil {
		within = reflect.New(parent).Elem()
	}
	_, err := run(rule, sample.Interface(), within)
	return err
}

// fieldsNamed returns the Go names of the other fields that a rule reads.
func fieldsNamed(name, param string) []string {
	switch {
	case strings.HasSuffix(name, "_if"), strings.HasSuffix(name, "_unless"):
		var names []string
		for pair := range slices.Chunk(SplitParam(param), 2) {
			names = append(names, pair[0])
		}
		return names
	case strings.Contains(name, "_with"), strings.Contains(name, "field"):
		return strings.Fields(param)
	}
	return nil
}

var paramWord = regexp.MustCompile(`'[^']*'|\S+`)

// SplitParam splits a rule's parameter into words as the validator does. A word keeps its quotes.
func SplitParam(param string) []string { return paramWord.FindAllString(param, -1) }

// hasField reports whether a path such as A.B leads to a field of t, which may be nil.
func hasField(t reflect.Type, path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		for t != nil && t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t == nil || t.Kind() != reflect.Struct {
			return false
		}
		field, _ := t.FieldByName(name)
		t = field.Type // nil if there is none
	}
	return t != nil
}
