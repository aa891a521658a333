package arith

import (
	"math"
	"math/big"
)

// maxDegree is the highest root that is looked for exactly, which bounds the cost of a step.
const maxDegree = 128

func squareRoot(x *big.Rat) *big.Rat { return power(x, big.NewRat(1, 2)) }

func cubeRoot(x *big.Rat) *big.Rat {
	root := exactRoot(abs(x), big.NewInt(3))
	if root == nil {
		return fromFloat(math.Cbrt(toFloat(x)))
	}
	return multiply(sign(x), root)
}

func hypotenuse(x, y *big.Rat) *big.Rat {
	root := exactRoot(add(multiply(x, x), multiply(y, y)), big.NewInt(2))
	if root == nil {
		return fromFloat(math.Hypot(toFloat(x), toFloat(y)))
	}
	return root
}

// exactRoot returns nil unless x is positive, and its root of that degree is a fraction.
func exactRoot(x *big.Rat, degree *big.Int) *big.Rat {
	if x.Sign() <= 0 || degree.Cmp(big.NewInt(maxDegree)) > 0 {
		return nil
	}
	numerator := wholeRoot(x.Num(), degree)
	denominator := wholeRoot(x.Denom(), degree)
	if numerator == nil || denominator == nil {
		return nil
	}
	return new(big.Rat).SetFrac(numerator, denominator)
}

// wholeRoot returns the root of a positive n, or nil if that is not whole. It uses Newton's
// method, which from a guess that is too large falls until it reaches the root's floor.
func wholeRoot(n, degree *big.Int) *big.Int {
	one := big.NewInt(1)
	lower := new(big.Int).Sub(degree, one)
	rootBits := n.BitLen()/int(degree.Int64()) + 1
	guess := new(big.Int).SetBit(new(big.Int), rootBits, 1)
	for {
		next := new(big.Int).Exp(guess, lower, nil)
		next.Quo(n, next)
		next.Add(next, new(big.Int).Mul(lower, guess))
		next.Quo(next, degree)
		if next.Cmp(guess) >= 0 {
			break
		}
		guess = next
	}
	if new(big.Int).Exp(guess, degree, nil).Cmp(n) != 0 {
		return nil
	}
	return guess
}
