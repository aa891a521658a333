//go:build !cgo

package builtin

// postgresDialect is nil, since Postgres's grammar is written in C.
var postgresDialect *dialect
