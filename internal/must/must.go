// Package must backs the Must twin of each policy constructor.
package must

// Get returns v, or panics with err.
func Get[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
