//go:build cgo

package sqlitetest

import (
	mattn "github.com/mattn/go-sqlite3"

	_ "github.com/sinksafe/sinksafe/internal/test/sqlitetest/rename" // so that both drivers can be linked
)

func init() { mattnDriver = &mattn.SQLiteDriver{} }
