package sinktest_test

import (
	"fmt"
	"testing"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/sink/sinktest"
)

// printT stands in for a test's *testing.T, and prints its failures.
type printT struct{ testing.TB }

func (printT) Helper() {}

func (printT) Errorf(format string, args ...any) { fmt.Printf("FAIL: "+format+"\n", args...) }

func ExampleReplay() {
	t := printT{} // in a test, its own t
	notes := allowlist.MustDir(".")
	tool := func(name string) error {
		_, err := notes.Check(name)
		return err
	}

	sinktest.Replay(t, sinktest.Paths, "todo.txt", tool) // passes

	// A tool that refuses everything does not.
	sinktest.Replay(t, sinktest.Paths, "todo.txt", func(string) error { return tool("..") })
	// Output: FAIL: the ordinary value "todo.txt" does not pass: the name leads outside the allowed folder; use one that is relative to it and stays inside
}

func ExampleRefused() {
	t := printT{} // in a test, its own t
	notes := allowlist.MustDir(".")

	_, err := notes.Check("../secrets.txt")
	sinktest.Refused(t, err, sinksafe.CodeOutsideRoot) // passes

	_, err = notes.Check("todo.txt")
	sinktest.Refused(t, err, sinksafe.CodeOutsideRoot) // fails, as the name was accepted
	// Output: FAIL: want a refusal with the code "outside_root", but got the code "" and the error <nil>
}
