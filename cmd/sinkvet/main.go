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
	last := os.Args[len(os.Args)-1]
	if strings.HasSuffix(last, ".cfg") || last == "-flags" || strings.HasPrefix(last, "-V") { // go vet is asking
		unitchecker.Main(sinkvet.Analyzer)
	}
	self, err := os.Executable()
	if err == nil {
		vet := exec.Command("go", append([]string{"vet", "-vettool=" + self}, os.Args[1:]...)...) //nolint:gosec // the user's own arguments
		vet.Stdout, vet.Stderr = os.Stdout, os.Stderr
		err = vet.Run()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "sinkvet:", err)
		os.Exit(1)
	}
}
