// Package examples tests the programs under examples/ with a real browser and a real Postgres.
// Those tests are here so that an example imports nothing internal, and can be copied out whole.
package examples
