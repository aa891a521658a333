package arith

import (
	"math"
	"math/big"
	"slices"
)

// A function never changes its arguments. It returns nil where it has no finite value.
type function struct {
	minArgs, maxArgs int
	call             func([]*big.Rat) *big.Rat
}

func unary(f func(x *big.Rat) *big.Rat) function {
	return function{1, 1, func(args []*big.Rat) *big.Rat { return f(args[0]) }}
}

func binary(f func(x, y *big.Rat) *big.Rat) function {
	return function{2, 2, func(args []*big.Rat) *big.Rat { return f(args[0], args[1]) }}
}

// approximate is for a function whose results are mostly irrational.
func approximate(f func(float64) float64) function {
	return unary(func(x *big.Rat) *big.Rat { return fromFloat(f(toFloat(x))) })
}

func approximateBinary(f func(x, y float64) float64) function {
	return binary(func(x, y *big.Rat) *big.Rat { return fromFloat(f(toFloat(x), toFloat(y))) })
}

var constants = map[string]float64{"pi": math.Pi, "e": math.E}

var signs = map[string]function{
	"+": unary(func(x *big.Rat) *big.Rat { return x }),
	"-": unary(negate),
}

var operators = map[string]function{
	"+":  binary(add),
	"-":  binary(subtract),
	"*":  binary(multiply),
	"/":  binary(divide),
	"%":  binary(remainder),
	"**": binary(power),
	"^":  binary(power),
}

var functions = map[string]function{
	"abs": unary(abs), "sign": unary(sign),
	"floor": unary(floor), "ceil": unary(ceil), "trunc": unary(trunc),
	"pow": binary(power), "mod": binary(remainder),
	"min":   {minArgs: 1, maxArgs: math.MaxInt, call: minimum},
	"max":   {minArgs: 1, maxArgs: math.MaxInt, call: maximum},
	"round": {minArgs: 1, maxArgs: 2, call: round},

	"sqrt": unary(squareRoot), "cbrt": unary(cubeRoot), "exp": approximate(math.Exp),
	"ln": approximate(math.Log), "log2": approximate(math.Log2), "log10": unary(log10),
	"sin": approximate(math.Sin), "cos": approximate(math.Cos), "tan": approximate(math.Tan),
	"asin": approximate(math.Asin), "acos": approximate(math.Acos), "atan": approximate(math.Atan),
	"sinh": approximate(math.Sinh), "cosh": approximate(math.Cosh), "tanh": approximate(math.Tanh),
	"hypot": binary(hypotenuse), "atan2": approximateBinary(math.Atan2),
	"degrees": approximate(func(x float64) float64 { return x / math.Pi * 180 }),
	"radians": approximate(func(x float64) float64 { return x / 180 * math.Pi }),
	"log":     {minArgs: 1, maxArgs: 2, call: log},
}

func minimum(args []*big.Rat) *big.Rat { return slices.MinFunc(args, (*big.Rat).Cmp) }

func maximum(args []*big.Rat) *big.Rat { return slices.MaxFunc(args, (*big.Rat).Cmp) }

// log is natural, unless a second argument gives its base.
func log(args []*big.Rat) *big.Rat {
	if len(args) == 1 {
		return fromFloat(math.Log(toFloat(args[0])))
	}
	return logarithm(args[0], args[1])
}

func log10(x *big.Rat) *big.Rat { return logarithm(x, big.NewRat(10, 1)) }

// logarithm is exact at whole powers of the base, where dividing two logarithms
// can fall just short and make floor(log10(1000)) come to 2.
func logarithm(x, base *big.Rat) *big.Rat {
	if base.Sign() <= 0 {
		return nil
	}
	y := math.Log(toFloat(x)) / math.Log(toFloat(base))
	whole := fromFloat(math.Round(y))
	if whole == nil {
		return nil
	}
	raised := power(base, whole)
	if raised != nil && toFloat(raised) == toFloat(x) {
		return whole
	}
	return fromFloat(y)
}
