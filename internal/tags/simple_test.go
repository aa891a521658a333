package tags

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func init() { testenv.Seed() }

type namedString string

// A doubled has the validator judge twice its value.
type doubled int

func (d *doubled) ValidatorValue() any { return 2 * int(*d) }

// samples lie on and beside each parameter below, and each end of a class of characters.
var samples = [][]any{
	{"", "a", "z", "A", "Z", "0", "9", "@", "[", "`", "{", "/", ":", "a1", "1a", "ab", "12", "abc", "a b", "a,b", "a|b", "'a", "it's", "its",
		"a\n", "\na", "1\n", "-1", "1.5", "é", "éé", "٣", "K", "日本語", "\xff", "a\xff\xfe", "abcdefgh", "0123456789", "a@b.example"},
	{namedString(""), namedString("a"), namedString("12"), namedString("a b")},
	{json.Number("1"), json.Number("1.5"), json.Number("100")},
	{math.MinInt, -2, -1, 0, 1, 2, 3, 4, 8, 10, 16, 1000, math.MaxInt},
	{int8(-128), int8(0), int8(2), int8(127)},
	{int64(math.MinInt64), int64(math.MaxInt64 - 1), int64(math.MaxInt64)},
	{uint8(0), uint8(1), uint8(2), uint8(8), uint8(255)},
	{uint64(0), uint64(3), uint64(math.MaxInt64), uint64(math.MaxUint64 - 1), uint64(math.MaxUint64)},
	{math.Inf(-1), -1.0, math.Copysign(0, -1), 0.0, 0.1, float64(float32(0.1)), 1.0, 2.5, 1000.0, math.Inf(1), math.NaN()},
	{float32(-1), float32(0), float32(0.1), math.Nextafter32(0.1, 0), float32(2), float32(math.NaN())},
	{time.Duration(0), time.Duration(2), time.Second, 2 * time.Second},
	{[]int(nil), []int{}, []int{1}, []int{1, 1}, []int{1, 2, 3}},
	{[]byte(""), []byte("é"), []byte("abc")},
	{[2]int{}, [2]int{1, 2}},
	{map[string]int(nil), map[string]int{"a": 1}, map[string]int{"a": 1, "b": 2}},
	{doubled(0), doubled(1), doubled(2)},
	{false, true},
	{time.Time{}},
}

// sampleTags returns each simple rule with parameters in every spelling, and some other rules.
func sampleTags() []string {
	tags := []string{"alpha", "alphanum", "number", "alpha=1", "gt", "email", "lowercase", "unique", "isdefault", "ne=2", "min=3|len=0", "alpha|number"}
	for _, param := range []string{"", "a", "a ab 12", "'a b' z", "'' a", "it's", "'a", "a0x2Cb", "a0x7Cb", "a|alpha", "1 2", "a=b"} {
		tags = append(tags, "oneof="+param)
	}
	bounds := []string{"-1", "0", "-0", "1", "+2", "3", "010", "0x10", "1_000", "1e3", "0.1", "2.5", "1s", "NaN", "Inf", "9223372036854775807", "18446744073709551615"}
	for _, name := range []string{"min", "max", "gt", "gte", "lt", "lte", "len"} {
		for _, bound := range bounds {
			tags = append(tags, name+"="+bound)
		}
	}
	return tags
}

// tagsThatFit returns the sample tags that may stand on a field of type t.
func tagsThatFit(t reflect.Type) []string {
	var fitting []string
	for _, tag := range sampleTags() {
		if _, err := compileTags([]string{tag}, t, nil); err == nil {
			fitting = append(fitting, tag)
		}
	}
	return fitting
}

// requireAsTheValidator compares the reason for a value with the one that the validator gives when it has all the tags.
func requireAsTheValidator(t require.TestingT, tags []string, sample any) {
	field := reflect.New(reflect.TypeOf(sample)).Elem()
	field.Set(reflect.ValueOf(sample))
	check, err := compileTags(tags, field.Type(), nil)
	require.NoError(t, err)
	want := byValidator(tags, field.Type())(field, reflect.Value{})
	require.Equal(t, want, check(field, reflect.Value{}), "%q on the %T %#[2]v", tags, sample)
}

func TestEachRuleMeansWhatItDoesToTheValidator(t *testing.T) {
	for _, values := range samples {
		for _, tag := range tagsThatFit(reflect.TypeOf(values[0])) {
			for _, value := range values {
				requireAsTheValidator(t, []string{tag}, value)
			}
		}
	}
}

func TestRulesTogetherGiveTheValidatorsFirstReason(t *testing.T) {
	for _, values := range samples {
		valueType := reflect.TypeOf(values[0])
		tags := rapid.SliceOfN(rapid.SampledFrom(tagsThatFit(valueType)), 1, 4)
		t.Run(valueType.String(), rapid.MakeCheck(func(t *rapid.T) {
			requireAsTheValidator(t, tags.Draw(t, "tags"), rapid.SampledFrom(values).Draw(t, "value"))
		}))
	}
}

func TestAnyTextIsJudgedAsByTheValidator(t *testing.T) {
	texts := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-zA-Z0-9]{0,4}.?`), rapid.StringMatching(`[ab' ]{0,3}`))
	lists := rapid.StringMatching(`oneof=[ab' \t]{0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		for _, tag := range []string{"alpha", "alphanum", "number", "min=2", "max=3", "len=1", lists.Draw(t, "list")} {
			requireAsTheValidator(t, []string{tag}, text)
		}
	})
}

func TestSimpleRulesAllocateNothing(t *testing.T) {
	check, err := compileTags([]string{"alphanum", "min=1", "max=9", "oneof=new used"}, reflect.TypeFor[string](), nil)
	require.NoError(t, err)
	field := reflect.ValueOf(new("used")).Elem()
	assert.Zero(t, testing.AllocsPerRun(10, func() { check(field, reflect.Value{}) }))
}
