package command

import (
	"context"
	"iter"
)

// Steps yields each of the pipes that && joins in a line. It checks and expands a pipe's
// names only then, just before the pipe starts.
type Steps func(context.Context) iter.Seq2[[]Stage, error]

// A Stage is one command of a pipe, ready to start.
type Stage struct {
	// Runs holds a program with its arguments. A search or a listing may take several
	// runs, one after another, or none. It succeeds if one does and none exits above 1.
	Runs [][]string
	// At most one of these is set, for 2>&1 or 2>/dev/null.
	MergeErrors, DropErrors bool
}
