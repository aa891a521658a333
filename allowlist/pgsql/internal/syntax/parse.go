package syntax

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// Parse reads a query of exactly one statement. Its error is a rejection. The caller must
// release the tree.
func Parse(query string) (*Tree, error) {
	if err := checkComplexity(query); err != nil {
		return nil, err
	}
	encoded, err := parseToJSON(query)
	if err != nil {
		return nil, syntaxError(err)
	}

	tree := trees.Get().(*Tree)
	root, err := tree.decode(encoded)
	if err != nil { // the decoder has a limit of depth too
		tree.Release()
		return nil, dialect.TooComplex()
	}
	statements := root.List("stmts")
	if len(statements) != 1 {
		tree.Release()
		return nil, dialect.NotOneQuery()
	}
	tree.Statement = statements[0].Child("stmt")
	return tree, nil
}

// WithoutSemicolons blanks the semicolons around a single statement, which a subquery cannot have.
func WithoutSemicolons(query string) (string, error) {
	if !strings.Contains(query, ";") {
		return query, nil
	}
	scanned, err := scan(query)
	if err != nil {
		return "", syntaxError(err)
	}
	text := []byte(query)
	for _, token := range scanned.Tokens {
		if token.Token == ';' {
			text[token.Start] = ' '
		}
	}
	return string(text), nil
}

func syntaxError(err error) error { return dialect.Postgres.BadSyntax(err.Error()) }
