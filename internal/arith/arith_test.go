package arith_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/arith"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func eval(source string) (float64, error) {
	formula, err := arith.Parse(source, []string{"price", "count", "цена", "unset", "nan"})
	if err != nil {
		return 0, err
	}
	return formula.Eval(map[string]float64{"price": 2.5, "count": 4, "цена": 3, "nan": math.NaN(), "secret": 1})
}

// allowed are formulas with their values. They also seed the fuzzer.
var allowed = []struct {
	name, source string
	want         float64
}{
	{"multiplication binds tighter", "1 + 2 * 3", 7},
	{"parentheses", "(1 + 2) * 3", 9},
	{"subtraction groups to the left", "10 - 4 - 3", 3},
	{"division of integers", "7 / 2", 3.5},
	{"a remainder with a fraction", "7.5 % 2", 1.5},
	{"a remainder of a negative", "-7 % 3", -1},
	{"a remainder by a negative", "7 % -2", 1},
	{"a remainder with no spaces", "7%2", 1},
	{"powers group to the right", "2 ** 3 ** 2", 512},
	{"a caret is a power", "2 ^ 3", 8},
	{"a power binds tighter than a sign", "-2 ^ 2", -4},
	{"a negative exponent", "2 ** -1 * 4", 2},
	{"two signs", "- -1", 1},
	{"a plus sign", "+1", 1},
	{"spellings of numbers", "1e3 + .5 + 1_000", 2000.5},
	{"white space", " 1 +\r\n 2 ", 3},
	{"variables", "price * count + цена", 13},
	{"pi", "cos(pi)", -1},
	{"e", "ln(e)", 1},
	{"a sum past int64", "9223372036854775807 + 1", 1 << 63},
	{"a power past int64", "2 ** 64", 1 << 64},
	{"a number past int64", "602000000000000000000000", 6.02e23},
	{"several numbers past int64", "цена*100000000000000000000/100000000000000000000", 3},
	{"the largest float64", "1.7976931348623157e308", math.MaxFloat64},
	{"min and max", "min(3, 1, 2) + max(1, 2)", 3},
	{"sqrt, abs and sign", "sqrt(16) + abs(-1) + sign(-5)", 4},
	{"floor and ceil", "floor(-1.5) + ceil(1.2)", 0},
	{"a half rounds away from zero", "round(2.5)", 3},
	{"rounding to cents", "round(1.005, 2)", 1.01},
	{"rounding to hundreds", "round(-1250, -2)", -1300},
	{"log10", "log10(1000)", 3},
	{"log with a base", "log(243, 3)", 5},
	{"log2", "log2(8)", 3},
	{"degrees", "degrees(pi)", 180},
	{"pow", "pow(2, 10)", 1024},
	{"hypot", "hypot(3, 4)", 5},
	{"at the depth limit", strings.Repeat("(", 64) + "1" + strings.Repeat(")", 64), 1},
	{"near the size limit", "1" + strings.Repeat("+1", 2000), 2001},
}

func TestArithValues(t *testing.T) {
	for _, c := range allowed {
		t.Run(c.name, func(t *testing.T) {
			got, err := eval(c.source)
			require.NoError(t, err)
			assert.InDelta(t, c.want, got, 0)
		})
	}
}

func TestArithIsExactOnDecimals(t *testing.T) {
	for _, c := range []struct {
		name, source string
		want         float64
	}{
		{"a sum", "0.1 + 0.2", 0.3},
		{"a difference of nothing", "0.1 + 0.2 - 0.3", 0},
		{"cents, rounded down", "floor(0.29 * 100)", 29},
		{"cents, rounded up", "ceil(1.1 * 100)", 110},
		{"half a cent", "round(1.15 * 1.1, 2)", 1.27},
		{"half a unit", "round(1.005 * 100)", 101},
		{"a remainder", "0.3 % 0.1", 0},
		{"a power", "1.1 ** 2", 1.21},
		{"a variable", "trunc(price * 0.46 * 100)", 115},
		{"long integers", "цена + 9_007_199_254_740_993 - 9007199254740992", 4},
		{"long decimals", "(1.00000000000000000001 - 1) * 1e20", 1},
		{"a cube root as a power", "floor(1000^(1/3))", 10},
		{"a power of a root", "ceil(pow(27, 2/3)) + floor(1e60^(1/3) / 1e20)", 10},
		{"a root of a fraction", "(1/343)^(-1/3)", 7},
		{"a rate of growth", "1.61051^0.2 - 1", 0.1},
		{"a square root", "sqrt(1/9) * 3 - 1", 0},
		{"a cube root", "cbrt(-1/27) * 3 + 1", 0},
		{"a hypotenuse", "hypot(0.21, 0.28) - 0.35", 0},
		{"a root of nothing", "0^0.5", 0},
		{"an irrational root", "2^0.5", math.Sqrt2},
		{"a logarithm to a decimal base", "log(1.331, 1.1) - 3 + log(1.1025, 1.05) - 2", 0},
		{"a number too small to matter", "1 + 1e-999999999", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := eval(c.source)
			require.NoError(t, err)
			assert.InDelta(t, c.want, got, 0)
		})
	}
}

func TestAThousandsSeparatorIsNotTakenForAComma(t *testing.T) {
	for _, source := range []string{"max(1,000, 250)", "min(1,500, 900)", "max(1,050)", "max(900, 12,500.75)", "max(1,234,567,\n5)", "min(2 * 1,500, abs(9))", "round(1,05)", "010", "0_1", "e-05"} {
		_, err := eval(source)
		assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeSyntax, source).Error(), "thousands separator", source)
	}
	for source, want := range map[string]float64{
		"max(1,500)": 500, "round(price,2)": 2.5, "max(1, 500, 900)": 900, "max(100,200,300)": 300, "round(max(1,500), 2)": 500,
		"max(1,2, 3)": 3, "max(0.5,100, 3)": 100, "max(1,5000, 3)": 5000, "max(0,100, 3)": 100, "1e-05 * 1E+05": 1, "0 + 0.05 + 1.00 + 1_000": 1001.05,
	} {
		got, err := eval(source)
		require.NoError(t, err, source)
		assert.InDelta(t, want, got, 0, source)
	}
}

func TestAFractionThatOutgrowsItsLimitIsRounded(t *testing.T) {
	got, err := eval(strings.Repeat("(", 60) + "1.0000000000000001" + strings.Repeat("**2)", 60) + " * 0 + (1 + 1e-9) ** 1e9")
	require.NoError(t, err)
	assert.InDelta(t, math.E, got, 1e-6)
}

// refused are formulas with the code of their refusal. They also seed the fuzzer.
var refused = []struct {
	name, code string
	sources    []string
}{
	{"comments", sinksafe.CodeUnsupported, []string{"7 // 2", "1 /* c */"}},
	{"statements and pipes", sinksafe.CodeUnsupported, []string{"1;", "-1 | abs()", "let x = 1; x"}},
	{"values that are no numbers", sinksafe.CodeUnsupported, []string{`"a"`, "[1]", "1 < 2", "true", "nil"}},
	{"members and the environment", sinksafe.CodeUnsupported, []string{"price.x", "$env"}},
	{"bytes that are no text", sinksafe.CodeUnsupported, []string{"1\x00", "\xff"}},
	{"other operators", sinksafe.CodeNotListed, []string{"1..9", "1 and 2", "not 1"}},
	{"an undeclared variable", sinksafe.CodeNotListed, []string{"secret"}},
	{"other functions", sinksafe.CodeNotListed, []string{"len(1)", "now()", "system(1)", "price(1)", "sum(1)"}},
	{"incomplete formulas", sinksafe.CodeSyntax, []string{"", "1 +", "(1", "1)"}},
	{"a missing operator", sinksafe.CodeSyntax, []string{"1 2", "1,000", "2(3)"}},
	{"the wrong number of arguments", sinksafe.CodeSyntax, []string{"sqrt()", "sqrt(1, 2)"}},
	{"a number past float64", sinksafe.CodeSyntax, []string{"1e999"}},
	{"percentages", sinksafe.CodeSyntax, []string{"50%", "200 * 15% + 1", "80-25%-5", "80 - 25 % - 5"}},
	{"division by zero", sinksafe.CodeNotFinite, []string{"1 / 0", "0 / 0", "1 % 0", "0 ** -1", "1 / (1 / 0)"}},
	{"overflow", sinksafe.CodeNotFinite, []string{"1e308 * 10 / 10", "2 ** 1023 - 1 + 2 ** 1023", "9 ** 9 ** 9"}},
	{"arguments out of range", sinksafe.CodeNotFinite, []string{"sqrt(-1)", "ln(0)", "log(2, 0)", "round(1, 0.5)", "round(1, 1e9)"}},
	{"a variable that is NaN", sinksafe.CodeNotFinite, []string{"nan ** 0"}},
	{"a variable with no value", sinksafe.CodeInvalidValue, []string{"unset"}},
	{"over the size limit", sinksafe.CodeTooLarge, []string{strings.Repeat("1+", 2048) + "1"}},
	{"over the depth limit", sinksafe.CodeTooDeep, []string{strings.Repeat("(", 65) + "1" + strings.Repeat(")", 65)}},
}

func TestArithRefusals(t *testing.T) {
	for _, c := range refused {
		t.Run(c.name, func(t *testing.T) {
			for _, source := range c.sources {
				_, err := eval(source)
				testenv.Refused(t, err, c.code, "%.40s", source)
			}
		})
	}
}

func FuzzArith(f *testing.F) {
	f.Add("round(price * count ** -2, 2) % max(1, 0x2, 3e1)")
	f.Add("max((1, 2), (3 ** (")
	f.Add("1,500), (max(1,500, 8^(-2/3)")
	f.Add(")1 + ((2)")
	for _, c := range allowed {
		f.Add(c.source)
	}
	for _, c := range refused {
		f.Add(c.sources[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		x, err := eval(source)
		require.Equal(t, err == nil, sinksafe.Code(err) == "")
		require.False(t, math.IsNaN(x) || math.IsInf(x, 0))
	})
}
