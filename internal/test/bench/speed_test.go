package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARowHasTheMedianAndSaysIfTheAimIsMet(t *testing.T) {
	all := parseResults(`cpu: Some CPU
BenchmarkGet-2   10   3000 ns/op   1000 peer-ns/op   3.0 ratio
BenchmarkGet-2   10   1100 ns/op   1000 peer-ns/op   1.1 ratio
BenchmarkGet     10   1200 ns/op    999 peer-ns/op   1.2 ratio
PASS`)
	assert.Equal(t, "| a | b | 1.2 µs | 1 µs | **1.20** | 1.10 to 3.00 | 1.15, missed |", all.speedRow(contest{"Get", "a", "b", 1.15}))
	assert.Contains(t, all.speedRow(contest{"Get", "a", "b", 1.2}), "1.2, met")
}
