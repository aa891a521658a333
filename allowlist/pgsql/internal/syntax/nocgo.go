//go:build !cgo

package syntax

import (
	"errors"

	pg "github.com/pganalyze/pg_query_go/v5"
)

var errNeedsCgo = errors.New("the Postgres dialect is unavailable: it needs cgo, and this program was built without it; " +
	"install a C compiler and build again with CGO_ENABLED=1")

// Available returns why this build has no parser. A program still builds, so that one which
// offers several databases can run with the others.
func Available() error { return errNeedsCgo }

func parseToJSON(string) (string, error) { return "", errNeedsCgo }

func scan(string) (*pg.ScanResult, error) { return nil, errNeedsCgo }
