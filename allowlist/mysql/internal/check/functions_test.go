package check

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	driver "github.com/go-sql-driver/mysql"
	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
)

// seeksStoredFunction reports whether a server looks for a stored function in a call of any length.
func seeksStoredFunction(db *mysqltest.Database, opening string) bool {
	noSuchFunction := []uint16{1305, 1630}
	for _, arguments := range []string{"", "1", "1, 1", "1, 1, 1", "1, 1, 1, 1", "1, 1, 1, 1, 1"} {
		_, err := db.Exec("SELECT " + opening + arguments + ")")
		if refusal, isRefusal := errors.AsType[*driver.MySQLError](err); isRefusal && slices.Contains(noSuchFunction, refusal.Number) {
			return true
		}
	}
	return false
}

func TestEachListedFunctionIsBuiltInAsItsKindSays(t *testing.T) {
	lackedBy := map[string]int{}
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, "")
		assert.True(t, seeksStoredFunction(db, "absent("))
		for name, kind := range functions {
			switch kind {
			case common:
				assert.False(t, seeksStoredFunction(db, name+"(") || seeksStoredFunction(db, name+" ("), name)
			case tight:
				assert.False(t, seeksStoredFunction(db, name+"("), name)
			case windowed:
				assert.Error(t, errOf(syntax.Parse("SELECT "+name+" (1)")), name)
			case uneven:
				if seeksStoredFunction(db, name+"(") {
					lackedBy[name]++
				}
			}
		}
	})
	for name, servers := range lackedBy {
		assert.Equal(t, 1, servers, "neither server has %s", name)
	}
}

func TestAFieldThatALaterParserAddsIsRefused(t *testing.T) {
	p := must.Get(NewPolicy(Config{Tables: []allowlist.Table{{Name: "t", Columns: []string{"a"}}}}))
	assert.Empty(t, newFields)
	defer func(were map[reflect.Type][]string) { newFields = were }(newFields)

	newFields = fieldsBeyond(map[any]string{(*ast.TableSource)(nil): "Source"})
	assert.NoError(t, p.Check("SELECT a FROM t"))
	assert.ErrorContains(t, p.Check("SELECT a FROM t AS u"), "AsName")
}

func errOf[R any](_ R, err error) error { return err }
