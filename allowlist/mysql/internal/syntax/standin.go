package syntax

import (
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The parser lacks some of the servers' syntax. For that it reads a stand-in, which has the same
// expressions at the same offsets. The servers run the query as it was written.
//
//	JSON_TABLE(doc, '$' COLUMNS (…)) t     (SELECT   (doc)                ) t
//	LATERAL (SELECT …) t                           (SELECT …) t
//	JSON_VALUE(doc, '$' RETURNING DATE)    JSON_VALUE(doc, '$'               )
//	a SOUNDS LIKE b                        a        LIKE b
//	d + INTERVAL (n) DAY                   d + INTERVAL+(n) DAY
//
// What a stand-in leaves out is only keywords, constants and the names of new columns; see json.go.

// A Lateral is an item of FROM that sees the items before it. In the tree it is a subquery.
type Lateral struct {
	JSONColumns []string // those of a JSON_TABLE, in place of the subquery's
}

// StandIns is what a check must know of the difference between a query and its tree.
type StandIns struct {
	// Laterals are by the offset of the subquery's first SELECT. Each must turn out to be in FROM:
	// elsewhere, a server could take its keyword for a stored function's name.
	Laterals map[int]Lateral

	// DroppedNames were left out as keywords, but a column can have them too.
	DroppedNames []string
}

// A standIn is the text for the parser, while it is made.
type standIn struct {
	StandIns
	query  string
	tokens Tokens // of the query
	text   []byte // nil while it is the query's
}

// makeStandIn returns the query itself if the parser knows all of its syntax. Its error is a rejection.
func makeStandIn(query string, tokens Tokens) (string, StandIns, error) {
	s := standIn{query: query, tokens: tokens}
	for i := range tokens {
		if tokens[i].Kind != Word {
			continue
		}
		if err := s.replaceAt(i); err != nil {
			return "", StandIns{}, err
		}
	}
	if s.text == nil {
		return query, StandIns{}, nil
	}
	return string(s.text), s.StandIns, nil
}

// replaceAt replaces any form that starts at a word.
func (s *standIn) replaceAt(i int) error {
	next := s.tokens.At(i + 1)
	isForm := next.Is("(") || next.Is("like")
	if !isForm || s.tokens.At(i-1).Is(".") {
		return nil
	}
	switch {
	case s.tokens.HasAt(i, "json_table", "("):
		return s.jsonTable(i)
	case s.tokens.HasAt(i, "json_value", "("):
		s.jsonValue(i)
	case s.tokens.HasAt(i, "lateral", "("):
		s.lateral(i)
	case s.tokens.HasAt(i, "interval", "("):
		s.interval(i)
	case s.tokens.HasAt(i, "sounds", "like") && s.tokens.endsOperand(i-1):
		s.blank(i, i+1)
		s.DroppedNames = []string{"sounds"}
	}
	return nil
}

func (s *standIn) jsonTable(name int) error {
	comma := s.tokens.endOfArgument(name + 2)
	r := clauseReader{tokens: s.tokens, at: comma}
	columns := r.jsonTableRest()
	if r.failed {
		return refuse.New(sinksafe.CodeSyntax,
			"write JSON_TABLE as in JSON_TABLE(doc, '$[*]' COLUMNS (n FOR ORDINALITY, sku VARCHAR(64) PATH '$.sku')) AS t, with constants for its paths and defaults")
	}
	start := s.tokens[name].Start
	s.blank(name, name+1)
	s.write(start, "(SELECT")
	s.blank(comma, r.at)
	s.write(s.tokens[comma].Start, ")")
	s.addLateral(start+len("("), Lateral{JSONColumns: columns})
	return nil
}

// jsonValue leaves any other form to the parser.
func (s *standIn) jsonValue(name int) {
	comma := s.tokens.endOfArgument(name + 2)
	r := clauseReader{tokens: s.tokens, at: comma}
	r.expect(",")
	r.expectKind(String)
	options := r.at
	r.jsonValueOptions()
	if !r.failed && r.at > options {
		s.blank(options, r.at)
	}
}

func (s *standIn) lateral(keyword int) {
	first, isQuery := s.tokens.firstSelect(keyword + 1)
	if isQuery {
		s.blank(keyword, keyword+1)
		s.addLateral(s.tokens[first].Start, Lateral{})
	}
}

// interval adds a sign to an amount that starts with a bracket. The parser would take that for
// a call of INTERVAL(n, n1, …), and the unit for an alias.
func (s *standIn) interval(keyword int) {
	opening := keyword + 1
	end := s.tokens.endOfArgument(opening + 1)
	isSubquery := s.tokens.At(opening+1).Is("select") || s.tokens.At(opening+1).Is("with")
	isAmount := isSubquery || s.tokens.At(end).Is(")")
	gap := s.tokens[keyword].End
	switch {
	case !isAmount:
	case isSpace(s.query[gap]):
		s.write(gap, "+")
	case !isSubquery: // there is no room, so the brackets make way
		s.write(s.tokens[opening].Start, "+")
		s.blank(end, end+1)
	}
}

func (s *standIn) addLateral(offset int, item Lateral) {
	if s.Laterals == nil {
		s.Laterals = map[int]Lateral{}
	}
	s.Laterals[offset] = item
}

// blank puts spaces in place of the tokens from first up to end.
func (s *standIn) blank(first, end int) {
	start := s.tokens[first].Start
	s.write(start, strings.Repeat(" ", s.tokens[end-1].End-start))
}

func (s *standIn) write(offset int, text string) {
	if s.text == nil {
		s.text = []byte(s.query)
	}
	copy(s.text[offset:], text)
}

// endOfArgument returns the index of the comma or the bracket that ends an argument, or else len(ts).
func (ts Tokens) endOfArgument(first int) int {
	end := first
	for end < len(ts) && !ts[end].Is(",") && !ts[end].Is(")") {
		end = ts.after(end)
	}
	return end
}

// endsOperand reports whether an operator, and so no name, could follow a token.
func (ts Tokens) endsOperand(i int) bool {
	token := ts.At(i)
	isConstant := token.Kind == String || token.Kind == Number
	return isConstant || token.Is(")") || isNameAnywhere(token) || token.IsName() && ts.At(i-1).Is(".")
}

// firstSelect returns the SELECT that names the columns of the query in a bracket, and reports whether there is one.
func (ts Tokens) firstSelect(bracket int) (int, bool) {
	i := bracket
	for ts.At(i).Is("(") {
		i++
	}
	if ts.At(i).Is("with") {
		for i < len(ts) && !ts[i].Is(")") && !ts.IsKeyword(i, "select") {
			i = ts.after(i)
		}
	}
	return i, ts.IsKeyword(i, "select")
}

// SelectBefore returns the offset of the SELECT whose list starts at an offset, or else -1.
func (ts Tokens) SelectBefore(offset int) int {
	i := ts.Index(offset) - 1
	for i >= 0 && !ts[i].Is("select") {
		i--
	}
	return ts.At(i).Start
}
