//go:build darwin || pgquery6

package pgsql

import pg "github.com/pganalyze/pg_query_go/v6"

var parseToJSON, scan = pg.ParseToJSON, pg.Scan
