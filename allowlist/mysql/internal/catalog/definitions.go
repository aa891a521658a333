package catalog

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// Why there is no definition.
var (
	ErrUnreadable = errors.New("the definition cannot be read")
	ErrNotView    = errors.New("it is not a view")
)

const (
	quoted     = syntax.QuotedNamePattern
	quotedList = `\(` + quoted + `(?:, ?` + quoted + `)*\)`
)

// These match what SHOW CREATE prints.
var (
	viewDefinition = regexp.MustCompile(`(?s)^CREATE ALGORITHM=\w+ DEFINER=` + quoted + `(?:@` + quoted + `)? SQL SECURITY \w+ VIEW (?:` + quoted + `\.)?` + quoted +
		` (` + quotedList + ` )?AS (.*?)(?: WITH \w+ CHECK OPTION)?$`)

	columnDefinition = regexp.MustCompile(`(?m)^  (` + quoted + `) ((?:` + quoted + `|.)*)$`)
	primaryKey       = regexp.MustCompile(`(?m)^  PRIMARY KEY \((.*)\)`)
	fullTextIndex    = regexp.MustCompile(`(?m)^  FULLTEXT KEY ` + quoted + ` (` + quotedList + `)`)
	mergedTables     = regexp.MustCompile(`(?m)^\) ENGINE=.* UNION=\(((?:` + quoted + `|[.,])*)\)`)
	tableName        = regexp.MustCompile(`(?:(` + quoted + `)\.)?(` + quoted + `)`)
	quotedName       = regexp.MustCompile(quoted)
	stringLiteral    = regexp.MustCompile(quoted + `|'(?:[^'\\]|''|\\.)*'`)
)

// A View is the definition of one.
type View struct {
	Schema  string   // the view's own, which Query leaves out before a function
	Default string   // the session's, which Query leaves out before a table
	Columns []string // if they are not named in Query
	Query   string   // as the server has rewritten it, with no stars
}

// ReadView returns a view's definition, or [ErrNotView] or [ErrUnreadable].
func ReadView(ctx context.Context, s *session.Session, name allowlist.TableName) (View, error) {
	definition, err := showCreate(ctx, s, name)
	if err != nil {
		return View{}, err
	}
	if strings.HasPrefix(definition, "CREATE TABLE ") {
		return View{}, ErrNotView
	}
	parts := viewDefinition.FindStringSubmatch(definition)
	if parts == nil {
		return View{}, ErrUnreadable
	}
	return View{Schema: name.Schema, Default: s.Database(), Columns: namesIn(parts[1]), Query: parts[2]}, nil
}

// CallAt returns the stored function whose name is a token of the view's query, and reports whether
// it is one. A server prints those in backticks, and its own without.
func (v View) CallAt(tokens syntax.Tokens, i int) (allowlist.TableName, bool) {
	name := tokens.At(i)
	bracket := tokens.At(i + 1)
	if name.Kind != syntax.QuotedName || !bracket.Is("(") || !name.Touches(bracket) {
		return allowlist.TableName{}, false
	}
	if tokens.At(i - 1).Is(".") {
		return allowlist.TableName{Schema: tokens.At(i - 2).Name(), Name: name.Name()}, true
	}
	return allowlist.TableName{Schema: v.Schema, Name: name.Name()}, true
}

// withheld are the errors for a definition that the user may not read, or that is broken.
var withheld = []int{1044, 1142, 1143, 1146, 1168, 1345, 1356, 1449}

// showCreate serves for views too.
func showCreate(ctx context.Context, s *session.Session, name allowlist.TableName) (string, error) {
	rows, err := s.Texts(ctx, "SHOW CREATE TABLE "+syntax.QuoteTable(name.Schema, name.Name))
	if slices.Contains(withheld, session.ErrorNumber(err)) {
		return "", ErrUnreadable
	}
	if err != nil {
		return "", err
	}
	if len(rows) != 1 || len(rows[0]) < 2 {
		return "", ErrUnreadable
	}
	return rows[0][1], nil
}

// define completes a relation from its definition. information_schema shows a user only
// the columns that it may use, and so not the hidden ones.
func (r *reader) define(ctx context.Context, rel *relation) error {
	if rel.isDefined {
		return nil
	}
	rel.isDefined = true

	var err error
	if rel.kind == viewKind {
		err = r.defineView(ctx, rel)
	} else {
		err = r.defineTable(ctx, rel)
	}
	rel.isReadable = err == nil
	if errors.Is(err, ErrUnreadable) {
		r.addAssumedColumns(rel)
		return nil
	}
	return err
}

func (r *reader) defineView(ctx context.Context, rel *relation) error {
	view, err := ReadView(ctx, r.session, rel.name())
	if err != nil {
		return err
	}
	rel.view = view
	names := view.Columns
	if names == nil {
		names = outputNames(view.Query)
	}

	isComplete := len(sameColumn.Without(rel.Columns, names)) == 0
	if isComplete {
		rel.Columns = names
	} else {
		r.addAssumedColumns(rel)
	}
	return nil
}

func (r *reader) defineTable(ctx context.Context, rel *relation) error {
	definition, err := showCreate(ctx, r.session, rel.name())
	if err != nil {
		return err
	}
	var names []string
	for _, parts := range columnDefinition.FindAllStringSubmatch(definition, -1) {
		name := syntax.Unquote(parts[1])
		names = append(names, name)
		rel.formulas[name] = withoutStrings(parts[2])
		rel.noteJSON(name)
	}
	rel.Columns = slices.Concat(names, sameColumn.Without(rel.Columns, names))

	if parts := primaryKey.FindStringSubmatch(definition); parts != nil {
		rel.PrimaryKey = namesIn(parts[1])
	}
	for _, parts := range fullTextIndex.FindAllStringSubmatch(definition, -1) {
		rel.FullTextIndexes = append(rel.FullTextIndexes, namesIn(parts[1]))
	}
	if parts := mergedTables.FindStringSubmatch(definition); parts != nil {
		rel.merged = tablesIn(parts[1], rel.Schema)
	}
	return nil
}

// noteJSON gives a column the type json if it was declared so on MariaDB, which keeps it as longtext with a check.
func (rel *relation) noteJSON(column string) {
	details := rel.Details[column]
	check := "CHECK (json_valid(" + syntax.Quote(column) + "))"
	if details.Type == "longtext" && strings.Contains(rel.formulas[column], check) {
		details.Type = "json"
		rel.Details[column] = details
	}
}

func (r *reader) addAssumedColumns(rel *relation) {
	for _, column := range r.assumed {
		isOwn := r.sameTable(column.Schema, rel.Schema) && r.sameTable(column.Table, rel.Name)
		if isOwn && !sameColumn.In(rel.Columns, column.Name) {
			rel.Columns = append(rel.Columns, column.Name)
		}
	}
}

var sameColumn dialect.SameName = syntax.SameColumn

// withoutStrings drops comments and other strings from a column's definition.
func withoutStrings(definition string) string {
	return stringLiteral.ReplaceAllStringFunc(definition, func(text string) string {
		if strings.HasPrefix(text, "'") {
			return ""
		}
		return text
	})
}

func namesIn(list string) []string {
	names := quotedName.FindAllString(list, -1)
	for i := range names {
		names[i] = syntax.Unquote(names[i])
	}
	return names
}

func tablesIn(list, schema string) []allowlist.TableName {
	var tables []allowlist.TableName
	for _, parts := range tableName.FindAllStringSubmatch(list, -1) {
		quotedSchema := cmp.Or(parts[1], syntax.Quote(schema))
		tables = append(tables, allowlist.TableName{Schema: syntax.Unquote(quotedSchema), Name: syntax.Unquote(parts[2])})
	}
	return tables
}

// outputNames returns the names of a view's columns. A server prints an alias for each, in
// the first SELECT. It returns nil if the text cannot be read.
func outputNames(query string) []string {
	tokens, err := syntax.Lex(query)
	if err != nil {
		return nil
	}
	var names []string
	depth := 0
	for i := firstSelect(tokens); i < len(tokens) && depth >= 0; i++ {
		token := tokens[i]
		switch {
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		case depth > 0:
		case token.Is("as"):
			names = append(names, tokens.At(i+1).Name())
		case token.Is("from") || token.Is("union") || token.Is("except") || token.Is("intersect") || token.Is("window"):
			return names
		}
	}
	return names
}

// firstSelect returns the index of the first SELECT that is not in a CTE.
func firstSelect(tokens syntax.Tokens) int {
	inCTE := 0 // the depth of brackets within one
	for i, token := range tokens {
		switch {
		case token.Is("(") && (inCTE > 0 || tokens.At(i-1).Is("as")):
			inCTE++
		case token.Is(")") && inCTE > 0:
			inCTE--
		case token.Is("select") && inCTE == 0:
			return i
		}
	}
	return len(tokens)
}
