package check

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// requireSpelling checks what the tokens show, and the tree does not.
func (c *checker) requireSpelling() {
	selects := 0
	withs := 0
	for i, token := range c.tokens {
		if !token.IsName() || c.tokens.At(i-1).Is(".") {
			continue
		}
		next := c.tokens.At(i + 1)
		switch {
		case next.Is("."):
		case token.Is("select"):
			selects++
		case token.Is("with") && c.tokens.StartsWithClause(i):
			withs++
		case token.Is("full") && next.Is("join"): // it would be an alias, before an inner join
			c.Refuse(dialect.MySQL.BadSyntax("there is no FULL JOIN"))
		case next.Is("(") && !c.tokens.NamesCTE(i):
			c.requireBuiltInSpelling(token, next)
		}
	}

	// Of WITH … (WITH … SELECT …), the parser keeps only the first WITH.
	if selects != c.selects || withs != c.withs {
		c.RefuseUnsupported("a WITH directly within another, or a clause out of its place,")
	}
}

// requireBuiltInSpelling refuses a call that the tree shows as a built-in one, and a server takes for a stored function's.
func (c *checker) requireBuiltInSpelling(name, bracket syntax.Token) {
	kind := kindOf(name.Name())
	isQuoted := name.Kind == syntax.QuotedName
	isApart := kind == tight && !name.Touches(bracket)
	switch {
	case !isQuoted && !isApart && kind != parsersOwn:
	case c.policy.adds(scope.Name{Name: name.Name()}):
	case kind == parsersOwn:
		c.Refuse(dialect.MySQL.NoFunction("function", name.Name()))
	default:
		c.Refuse(refuse.New(sinksafe.CodeNotListed,
			"written this way, %s would be a stored function; write its name with no backticks, and no space before the bracket", refuse.Quote(name.Name())))
	}
}

// UnevenCalls returns the listed functions that a query calls and that some server lacks. There
// the call would reach a stored function, so the query may run only if none has such a name.
func (p *Policy) UnevenCalls(tokens syntax.Tokens) []string {
	var names []string
	for i, token := range tokens {
		isCall := token.IsName() && tokens.At(i+1).Is("(") && !tokens.At(i-1).Is(".")
		if isCall && kindOf(token.Name()) == uneven && !p.adds(scope.Name{Name: token.Name()}) {
			names = dialect.AppendNew(names, syntax.Fold(token.Name()))
		}
	}
	return names
}

// UnnamedCalls returns each name before a bracket, but for the functions that the program allows. It
// needs no tree, and so serves for a query that the check does not accept.
func (p *Policy) UnnamedCalls(tokens syntax.Tokens) []string {
	var names []string
	for i, token := range tokens {
		if !token.IsName() || !tokens.At(i+1).Is("(") {
			continue
		}
		name := scope.Name{Name: token.Name()}
		if tokens.At(i - 1).Is(".") {
			name.Schema = tokens.At(i - 2).Name()
		}
		if !p.adds(name) {
			names = append(names, name.Name)
		}
	}
	return names
}
