// Package syntax reads MySQL's text, with TiDB's parser.
//
// That parser, MySQL and MariaDB each have their own lexer, and a check is sound only for text
// on which all three agree. So [Parse] first calls [Lex], which refuses all other text. It assumes
// utf8mb4, and a sql_mode that leaves quotes, backslashes, || and spaces their default meaning.
package syntax

import (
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
	StandIns  StandIns

	parser *parser.Parser // which writes to its last tree's nodes when it parses again
}

var trees = sync.Pool{New: func() any { return &Tree{parser: parser.New()} }}

// Parse reads a query of exactly one statement, in the parser's own grammar. Its error is a rejection.
// The caller must release the tree.
func Parse(query string) (*Tree, error) { return newTree(query, (*Tree).read) }

// ParseWithStandIns is [Parse] for more of the servers' syntax. The tree and its tokens are those of
// a stand-in; see standin.go.
func ParseWithStandIns(query string) (*Tree, error) { return newTree(query, (*Tree).readWithStandIns) }

func newTree(query string, read func(*Tree, string) error) (*Tree, error) {
	tree := trees.Get().(*Tree)
	if err := read(tree, query); err != nil {
		tree.Release()
		return nil, err
	}
	return tree, nil
}

func (t *Tree) read(query string) error {
	if err := t.lex(query); err != nil {
		return err
	}
	return t.parse(query, query)
}

func (t *Tree) readWithStandIns(query string) error {
	if err := t.lex(query); err != nil {
		return err
	}
	text, standIns, err := makeStandIn(query, t.Tokens)
	if err != nil {
		return err
	}
	t.StandIns = standIns
	if text != query {
		if err := t.lex(text); err != nil {
			return err
		}
	}
	return t.parse(text, query)
}

func (t *Tree) lex(text string) error {
	tokens, err := lex(text, t.Tokens[:0])
	if err != nil {
		return err
	}
	t.Tokens = tokens
	if isTooDeep(tokens) {
		return dialect.TooComplex()
	}
	return nil
}

// parse reads a text, which is the query or its stand-in.
func (t *Tree) parse(text, query string) (err error) {
	defer func() {
		if recover() != nil { // as it does on a number of a hundred digits
			t.parser = parser.New()
			err = dialect.MySQL.BadSyntax("it has a number that is too long, or something else that cannot be read")
		}
	}()
	statements, _, err := t.parser.ParseSQL(text)
	if err != nil {
		return unparsed(err.Error(), text, query)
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
	t.StandIns = StandIns{}
	trees.Put(t)
}
