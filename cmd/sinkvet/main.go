// Sinkvet finds model output that goes around sinksafe's sinks.
//
//	sinkvet [-json] ./...
//	go vet -vettool=$(which sinkvet) ./...
//
// The first runs the second, and so shares go vet's flags and cache. docs/sinkvet.md says
// what it follows.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/sinksafe/sinksafe/sinkvet"
)

func main() {
	if calledByGoVet(os.Args) {
		unitchecker.Main(sinkvet.Analyzer) // never returns
	}
	err := runGoVet(os.Args[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sinkvet:", err)
		os.Exit(1)
	}
}

// calledByGoVet reports whether the arguments are one of go vet's three requests to its tool:
// to check the package that a .cfg file describes, to list its flags, or to give its version.
func calledByGoVet(args []string) bool {
	last := args[len(args)-1]
	return strings.HasSuffix(last, ".cfg") || last == "-flags" || strings.HasPrefix(last, "-V")
}

// runGoVet runs go vet with this program as its tool.
func runGoVet(args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	vetArgs := append([]string{"vet", "-vettool=" + self}, args...)
	vet := exec.Command("go", vetArgs...) //nolint:gosec // the user's own arguments
	vet.Stdout = os.Stdout
	vet.Stderr = os.Stderr
	return vet.Run()
}
