package codec

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
)

type function struct {
	least, most int // arguments
	call        func([]float64) float64
}

func unary(f func(float64) float64) function {
	return function{1, 1, func(a []float64) float64 { return f(a[0]) }}
}

func binary(f func(x, y float64) float64) function {
	return function{2, 2, func(a []float64) float64 { return f(a[0], a[1]) }}
}

var constants = map[string]float64{"pi": math.Pi, "e": math.E}

var signs = map[string]function{
	"+": unary(func(x float64) float64 { return x }),
	"-": unary(func(x float64) float64 { return 0 - x }), // not -x, which makes a negative zero
}

var operators = map[string]function{
	"+":  binary(func(x, y float64) float64 { return x + y }),
	"-":  binary(func(x, y float64) float64 { return x - y }),
	"*":  binary(func(x, y float64) float64 { return x * y }),
	"/":  binary(func(x, y float64) float64 { return x / y }),
	"%":  binary(math.Mod),
	"**": binary(math.Pow),
	"^":  binary(math.Pow),
}

var functions = map[string]function{
	"abs": unary(math.Abs), "sign": unary(sign),
	"floor": unary(math.Floor), "ceil": unary(math.Ceil), "trunc": unary(math.Trunc),
	"sqrt": unary(math.Sqrt), "cbrt": unary(math.Cbrt), "exp": unary(math.Exp),
	"ln": unary(math.Log), "log2": unary(math.Log2), "log10": unary(log10),
	"sin": unary(math.Sin), "cos": unary(math.Cos), "tan": unary(math.Tan),
	"asin": unary(math.Asin), "acos": unary(math.Acos), "atan": unary(math.Atan),
	"sinh": unary(math.Sinh), "cosh": unary(math.Cosh), "tanh": unary(math.Tanh),
	"pow": binary(math.Pow), "hypot": binary(math.Hypot), "atan2": binary(math.Atan2), "mod": binary(math.Mod),

	"degrees": unary(func(x float64) float64 { return x / math.Pi * 180 }),
	"radians": unary(func(x float64) float64 { return x / 180 * math.Pi }),

	"min":   {1, math.MaxInt, slices.Min[[]float64]},
	"max":   {1, math.MaxInt, slices.Max[[]float64]},
	"log":   {1, 2, logarithm},
	"round": {1, 2, round},
}

func sign(x float64) float64 { return float64(cmp.Compare(x, 0)) }

func log10(x float64) float64 { return logarithm([]float64{x, 10}) }

// logarithm is exact at whole powers of the base, where dividing two logarithms
// can fall just short and make floor(log10(1000)) come to 2.
func logarithm(a []float64) float64 {
	if len(a) == 1 {
		return math.Log(a[0])
	}
	if a[1] <= 0 {
		return math.NaN()
	}
	y := math.Log(a[0]) / math.Log(a[1])
	if whole := math.Round(y); math.Pow(a[1], whole) == a[0] {
		return whole
	}
	return y
}

// round works on the number as it is printed, so that round(1.005, 2) is 1.01
// although the nearest float64 lies just below 1.005.
func round(a []float64) float64 {
	if len(a) == 1 {
		return math.Round(a[0])
	}
	decimals := a[1]
	if decimals != math.Trunc(decimals) || math.Abs(decimals) > 400 {
		return math.NaN()
	}
	x, _ := new(big.Rat).SetString(strconv.FormatFloat(a[0], 'e', -1, 64))
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(int(decimals)))
	x.SetString(x.Mul(x, scale).FloatString(0))
	rounded, _ := x.Quo(x, scale).Float64()
	return rounded
}
