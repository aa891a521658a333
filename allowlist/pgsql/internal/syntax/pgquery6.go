//go:build cgo && (darwin || pgquery6)

package syntax

import pg "github.com/pganalyze/pg_query_go/v6"

var (
	parseToJSON = pg.ParseToJSON
	scan        = pg.Scan
)

// Available returns nil, since this build has the parser.
func Available() error { return nil }
