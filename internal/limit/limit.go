// Package limit gives every option that sets a limit the same rule.
package limit

import "errors"

// Set stores n if it is positive. Otherwise it returns an error, which a constructor that
// returns none ignores, so that the default stays.
func Set[N ~int | ~int64](limit *N, n N) error {
	if n <= 0 {
		return errors.New("a limit must be positive")
	}
	*limit = n
	return nil
}
