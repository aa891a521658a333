// Package sqltest tests fixed statements on real engines, which the tests of the
// core packages must not import.
package sqltest
