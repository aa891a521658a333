package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func evaluate(t *testing.T, expr codec.Expr, vars map[string]float64) (float64, error) {
	t.Helper()
	eval := sink.NewEval()
	return eval.Eval(t.Context(), capability.New(eval.AllowEval(expr.Policy())), expr, vars)
}

func TestNamesThatNoVariableCanHave(t *testing.T) {
	for _, test := range []struct{ name, variable string }{
		{"nothing", ""},
		{"a digit first", "1x"},
		{"two words", "a b"},
		{"a subtraction", "a-b"},
		{"a leading space", " a"},
		{"an operator of the parser", "in"},
		{"a literal of the parser", "true"},
		{"parentheses", "(a)"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := codec.NewArith(test.variable)
			require.Error(t, err)
		})
	}
}

func TestAVariableReplacesAConstant(t *testing.T) {
	expr, err := codec.MustArith("e").Check("e")
	require.NoError(t, err)
	got, err := evaluate(t, expr, map[string]float64{"e": 5})
	require.NoError(t, err)
	assert.InDelta(t, 5, got, 0)
}

func TestZeroValues(t *testing.T) {
	_, arithErr := codec.Arith{}.Check("1")
	_, exprErr := evaluate(t, codec.Expr{}, nil)
	_, formatErr := codec.Format{}.Check([]byte("1"))
	docErr := decodeInto(codec.Doc{}, new(int))
	for _, err := range []error{arithErr, exprErr, formatErr, docErr} {
		testenv.Refused(t, err, sinksafe.CodeNoProof)
	}
}
