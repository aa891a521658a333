//go:build darwin || pgquery6

package syntax

import pg "github.com/pganalyze/pg_query_go/v6"

var (
	parseToJSON = pg.ParseToJSON
	scan        = pg.Scan
)
