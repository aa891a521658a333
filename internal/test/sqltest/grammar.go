package sqltest

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// A Grammar gives the alternatives for each <symbol>. The first must not lead back
// to the symbol. Queries start from <query>.
type Grammar map[string][]string

// Scopes writes queries of Tables in which a few names mean many things. With adds
// alternatives that only one dialect has.
func Scopes(with Grammar) Grammar {
	g := Grammar{
		"name":  {"secret", "secret", "body", "tag", "hint", "n", "notes"},
		"alias": {"n", "n", "m", "notes", "secret", "hints"},
		"table": {"notes", "notes", "notes", "hints", "hints", "tags", "drafts"},
		"value": {"'a'", "<name>", "<name>", "<name>", "<alias>.<name>", "(<query>)", "lower(<value>)", "CAST(<value> AS text)"},
		"item":  {"'a' AS <name>", "<value>", "<value>", "<value> AS <name>", "*", "<alias>.*"},
		"source": {
			"<table>", "<table>", "<table> <alias>", "<table> <alias>", "(<query>) <alias>", "<source> NATURAL <join> <source>",
			"<source> <join> <source> USING (<name>)", "<source> <join> <source> ON <value> = <value>",
		},
		"join": {"JOIN", "LEFT JOIN", "RIGHT JOIN"},
		"tail": {"", "", "", "WHERE <value> = 'b'", "ORDER BY <value>", "GROUP BY <value>", "WHERE EXISTS (<query>)"},
		"select": {
			"SELECT <item> FROM <source>", "SELECT <item> FROM <source> <tail>", "SELECT <item> FROM <source> <tail>",
			"SELECT <item> FROM <source>, <source> <tail>", "SELECT <item> <tail>",
		},
		"query": {
			"<select>", "<select>", "<select>", "<select>", "SELECT 'a' AS <name> UNION <select>",
			"WITH <table> AS (<query>) <select>", "WITH RECURSIVE <table>(<name>) AS (<query>), <table> AS (<query>) <select>",
		},
	}
	for symbol, more := range with {
		g[symbol] = append(g[symbol], more...)
	}
	return g
}

// BrokenNesting are seeds for fuzzing, with brackets, quotes, comments and CASEs that do not pair.
var BrokenNesting = []string{
	"SELECT (1", "SELECT 1)", "SELECT ([1)]", "SELECT 1) AS query, (SELECT 2", "SELECT trim(body, (", "SELECT trim(", "SELECT instr(,)", "SELECT ) LIKE (",
	"SELECT CASE id WHEN (1 END)", "SELECT (CASE WHEN 1 THEN 2) END", "SELECT END LIKE CASE", `SELECT id IN ("a", ("b`, `SELECT "a""`, "SELECT [a", "SELECT `a",
	"SELECT /* /* */ 1", "SELECT $a$ ) $b$", "WITH a(b AS (SELECT 1) SELECT", "SELECT id BETWEEN (1 AND 2) FROM notes", "SELECT * FROM (notes JOIN (tags) USING (id)",
}

var symbol = regexp.MustCompile(`<\w+>`)

// maxDepth is where a query stops growing: below it, a symbol's first alternative is taken.
const maxDepth = 6

// Query returns a random query, which may well be invalid.
func (g Grammar) Query(random *rand.Rand) string { return g.expand(random, "<query>", 0) }

func (g Grammar) expand(random *rand.Rand, text string, depth int) string {
	return symbol.ReplaceAllStringFunc(text, func(bracketed string) string {
		choices := g[strings.Trim(bracketed, "<>")]
		choice := choices[random.IntN(len(choices))]
		if depth > maxDepth && symbol.MatchString(choice) {
			choice = choices[0]
		}
		return g.expand(random, choice, depth+1)
	})
}
