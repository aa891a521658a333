package syntax

import "strings"

// scanNumberOrWord measures what starts with a digit, or with a dot and a digit. That is a number,
// or a name such as 2019_sales. The readers differ on where a number ends if a letter follows.
func scanNumberOrWord(rest string) (Kind, int, error) {
	digits := skip(rest, 0, isDigit)
	next := byteAt(rest, digits)
	hasRadix := rest[:digits] == "0" && strings.IndexByte("xXbB", next) >= 0
	if isWordByte(next) && lowerASCII(next) != 'e' && !hasRadix {
		length, err := scanWord(rest)
		return Word, length, err
	}

	end := decimalLength(rest)
	if hasRadix {
		end = radixLength(rest)
	}
	runsOn := isWordByte(byteAt(rest, end)) || byteAt(rest, end) == '.'
	if runsOn || hidesKeyword(rest[:end], rest[end:]) {
		return None, 0, ambiguous(rest[:skip(rest, end, isWordByte)])
	}
	return Number, end, nil
}

// decimalLength measures digits, with any fraction and exponent.
func decimalLength(rest string) int {
	end := skip(rest, 0, isDigit)
	if byteAt(rest, end) == '.' {
		end = skip(rest, end+1, isDigit)
	}
	if lowerASCII(byteAt(rest, end)) != 'e' {
		return end
	}
	exponent := end + 1
	if sign := byteAt(rest, exponent); sign == '+' || sign == '-' {
		exponent++
	}
	if !isDigit(byteAt(rest, exponent)) {
		return end
	}
	return skip(rest, exponent, isDigit)
}

// radixLength measures 0xff or 0b01, or else the zero alone. 0XFF is a number only to the parser.
func radixLength(rest string) int {
	const prefix = len("0x")
	radix := rest[1]
	end := skip(rest, prefix, digitsOf(radix))
	if end == prefix || radix != lowerASCII(radix) {
		return len("0")
	}
	return end
}

// digitsOf takes x or b.
func digitsOf(radix byte) func(byte) bool {
	if radix == 'b' {
		return func(c byte) bool { return c == '0' || c == '1' }
	}
	return func(c byte) bool { return isDigit(c) || 'a' <= lowerASCII(c) && lowerASCII(c) <= 'f' }
}

// hidesKeyword reports whether a word follows a number that ends in a dot. The parser takes
// any word after a dot for a name, even the FROM of "1. FROM".
func hidesKeyword(number, after string) bool {
	return strings.HasSuffix(number, ".") && isWordByte(byteAt(strings.TrimLeft(after, " "), 0))
}
