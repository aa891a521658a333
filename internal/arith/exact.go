package arith

import (
	"math"
	"math/big"
	"strconv"
)

const (
	// maxBits is the size past which a fraction is rounded to a float64, which bounds the cost of a step.
	maxBits = 4096
	// maxDecimals is the most that round takes, either way.
	maxDecimals = 400
)

// fromFloat returns the decimal that x prints as, so 0.1 is a tenth. It is nil if x is not finite.
func fromFloat(x float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
	return exact
}

func toFloat(x *big.Rat) float64 {
	nearest, _ := x.Float64()
	return nearest
}

func bits(x *big.Rat) int { return x.Num().BitLen() + x.Denom().BitLen() }

// bounded returns x within maxBits, or nil if it is nil or too large for a float64.
func bounded(x *big.Rat) *big.Rat {
	switch {
	case x == nil, overflows(x):
		return nil
	case bits(x) > maxBits:
		return fromFloat(toFloat(x))
	}
	return x
}

// overflows reports whether x is too large for a float64. A fraction is no larger than its numerator.
func overflows(x *big.Rat) bool {
	const surelyFiniteBits = 1023
	return x.Num().BitLen() > surelyFiniteBits && math.IsInf(toFloat(x), 0)
}

func negate(x *big.Rat) *big.Rat { return new(big.Rat).Neg(x) }

func abs(x *big.Rat) *big.Rat { return new(big.Rat).Abs(x) }

func sign(x *big.Rat) *big.Rat { return big.NewRat(int64(x.Sign()), 1) }

func add(x, y *big.Rat) *big.Rat { return new(big.Rat).Add(x, y) }

func subtract(x, y *big.Rat) *big.Rat { return new(big.Rat).Sub(x, y) }

func multiply(x, y *big.Rat) *big.Rat { return new(big.Rat).Mul(x, y) }

func divide(x, y *big.Rat) *big.Rat {
	if y.Sign() == 0 {
		return nil
	}
	return new(big.Rat).Quo(x, y)
}

func remainder(x, y *big.Rat) *big.Rat {
	quotient := divide(x, y)
	if quotient == nil {
		return nil
	}
	return subtract(x, multiply(y, trunc(quotient)))
}

// power is exact where the result is a fraction, unless that would be far past maxBits.
func power(x, y *big.Rat) *big.Rat {
	if !y.IsInt() {
		root := exactRoot(x, y.Denom())
		if root != nil {
			return power(root, new(big.Rat).SetInt(y.Num()))
		}
	}
	resultBits := math.Abs(toFloat(y)) * float64(bits(x))
	if !y.IsInt() || resultBits > 2*maxBits {
		return fromFloat(math.Pow(toFloat(x), toFloat(y)))
	}
	exponent := new(big.Int).Abs(y.Num())
	numerator := new(big.Int).Exp(x.Num(), exponent, nil)
	denominator := new(big.Int).Exp(x.Denom(), exponent, nil)
	result := new(big.Rat).SetFrac(numerator, denominator)
	if y.Sign() < 0 {
		return divide(big.NewRat(1, 1), result)
	}
	return result
}

func trunc(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(x.Num(), x.Denom())) }

func floor(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) }

func ceil(x *big.Rat) *big.Rat { return negate(floor(negate(x))) }

// round goes away from zero at a half. A second argument is the number of decimals.
func round(args []*big.Rat) *big.Rat {
	decimals := new(big.Rat)
	if len(args) > 1 {
		decimals = args[1]
	}
	if !decimals.IsInt() || math.Abs(toFloat(decimals)) > maxDecimals {
		return nil
	}
	scale := power(big.NewRat(10, 1), decimals)
	scaled := multiply(args[0], scale)
	half := big.NewRat(int64(scaled.Sign()), 2)
	rounded := trunc(add(scaled, half))
	return divide(rounded, scale)
}
