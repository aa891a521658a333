// Package syntax reads MySQL's text, with TiDB's parser.
//
// That parser, MySQL and MariaDB each have their own lexer, and a check is sound only for text
// on which all three agree. So [Parse] first calls [Lex], which refuses all other text. It assumes
// utf8mb4, and a sql_mode that leaves quotes, backslashes, || and spaces their default meaning.
package syntax

import (
	"strings"
	"sync"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // the parser's literals, without the rest of TiDB

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// A Tree is one parsed statement. Its nodes and tokens are valid until Release.
type Tree struct {
	Statement ast.StmtNode
	Tokens    Tokens

	parser *parser.Parser // which writes to its last tree's nodes when it parses again
}

var trees = sync.Pool{New: func() any { return &Tree{parser: parser.New()} }}

// Parse reads a query of exactly one statement. Its error is a rejection. The caller must
// release the tree.
func Parse(query string) (*Tree, error) {
	tree := trees.Get().(*Tree)
	tokens, err := lex(query, tree.Tokens[:0])
	if err != nil {
		tree.Release()
		return nil, err
	}
	tree.Tokens = tokens
	if isTooDeep(tokens) {
		tree.Release()
		return nil, dialect.TooComplex()
	}
	if err := tree.parse(query); err != nil {
		tree.Release()
		return nil, err
	}
	return tree, nil
}

func (t *Tree) parse(query string) (err error) {
	defer func() {
		if recover() != nil { // as it does on a number of a hundred digits
			t.parser = parser.New()
			err = dialect.MySQL.BadSyntax("it has a number that is too long, or something else that cannot be read")
		}
	}()
	statements, _, err := t.parser.ParseSQL(query)
	if err != nil {
		return dialect.MySQL.BadSyntax(strings.TrimSpace(err.Error()))
	}
	if len(statements) != 1 {
		return dialect.NotOneQuery()
	}
	t.Statement = statements[0]
	return nil
}

// Release lets the tree's memory be used again.
func (t *Tree) Release() {
	t.Statement = nil
	trees.Put(t)
}
