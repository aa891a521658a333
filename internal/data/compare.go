package data

import (
	"strconv"
	"strings"
)

// Readings are the two values that a tool may give a number. They can lie on different sides of
// a limit: 99.999999999999999999 is below 100 as it is written, but not as a float64.
type Readings struct {
	AsWritten Decimal
	Rounded   float64
}

// Readings returns those of a number, or of a string that is exactly one.
func (v *Value) Readings() (Readings, bool) {
	isNumeric := v.Kind == Number || v.Kind == String && IsNumber(v.Text)
	if !isNumeric {
		return Readings{}, false
	}
	literal, err := v.Literal()
	if err != nil {
		return Readings{}, false
	}
	rounded, _ := strconv.ParseFloat(string(literal), 64) // out of range, it is an infinity
	return Readings{AsWritten: ParseDecimal(string(literal)), Rounded: rounded}, true
}

// IsNegative reports whether d is below zero.
func (d Decimal) IsNegative() bool { return d.sign < 0 }

// CountUnits returns d as a count of the units of one decimal place, rounded up: 1.234 is 124
// units of the second place. The count stops at most. d must not be negative.
func (d Decimal) CountUnits(place int, most int64) int64 {
	const int64Digits = 18 // every number of this many digits fits
	if d.sign == 0 {
		return 0
	}
	zeros := d.exponent + place // that follow the digits; if negative, digits are left over
	wholeDigits := len(d.digits) + zeros
	switch {
	case wholeDigits > int64Digits:
		return most
	case wholeDigits <= 0:
		return min(1, most)
	case zeros >= 0:
		units, _ := strconv.ParseInt(d.digits+strings.Repeat("0", zeros), 10, 64)
		return min(units, most)
	}
	// The digits that are left over do not end in zero, so they are part of one more unit.
	units, _ := strconv.ParseInt(d.digits[:wholeDigits], 10, 64)
	return min(units+1, most)
}
