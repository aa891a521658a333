// Package sqltest holds what the tests of both dialects share. Its own tests run
// fixed statements on real engines, which the core's tests must not import.
package sqltest
