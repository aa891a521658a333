package private

import (
	"errors"

	"github.com/ncruces/go-sqlite3"
)

// A standIn is a virtual table that has columns and can never be read.
type standIn struct{}

// BestIndex takes every constraint, as a function in FROM takes its arguments.
func (standIn) BestIndex(index *sqlite3.IndexInfo) error {
	taken := 0
	for i, constraint := range index.Constraint {
		if constraint.Usable {
			taken++
			index.ConstraintUsage[i].ArgvIndex = taken
		}
	}
	return nil
}

// Open always fails.
func (standIn) Open() (sqlite3.VTabCursor, error) { return nil, errors.New("a stand-in has no rows") }

// AddStandIn lets queries compile that name a virtual table or a function in FROM, whose module
// only the application has. The definitions of its columns may say HIDDEN.
func AddStandIn(conn *sqlite3.Conn, name, definitions string) error {
	connect := func(conn *sqlite3.Conn, _, _, _ string, _ ...string) (standIn, error) {
		return standIn{}, conn.DeclareVTab("CREATE TABLE x(" + definitions + ")")
	}
	return sqlite3.CreateModule(conn, name, nil, connect) //nolint:staticcheck // its successor needs Go 1.27
}
