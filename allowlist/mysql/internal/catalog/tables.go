package catalog

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// Some values of TABLE_TYPE.
const (
	viewKind     = "VIEW"
	sequenceKind = "SEQUENCE"
)

// A relation is a table or a view, with what its lineage depends on.
type relation struct {
	allowlist.Table
	kind, engine string
	formulas     map[string]string // for each column, a text that has the quoted names of those that it is computed from

	isDefined  bool                  // whether its definition has been asked for
	isReadable bool                  // whether that was given
	view       View                  // if it is one
	merged     []allowlist.TableName // the parts of a MERGE table
}

func (rel *relation) name() allowlist.TableName {
	return allowlist.TableName{Schema: rel.Schema, Name: rel.Name}
}

// Each of these takes a database's name, and starts its rows with that and a table's.
const (
	tablesQuery = `SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, UPPER(ENGINE), TABLE_COMMENT
		FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_TYPE <> 'TEMPORARY' ORDER BY TABLE_NAME`

	columnsQuery = `SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLUMN_COMMENT, EXTRA, GENERATION_EXPRESSION, COLUMN_DEFAULT
		FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = %s ORDER BY ORDINAL_POSITION`

	keysQuery = `SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME, ORDINAL_POSITION
		FROM information_schema.KEY_COLUMN_USAGE WHERE TABLE_SCHEMA = %s AND (CONSTRAINT_NAME = 'PRIMARY' OR REFERENCED_TABLE_NAME IS NOT NULL)
		ORDER BY CAST(CONSTRAINT_NAME AS BINARY), ORDINAL_POSITION`
)

// readSchema leaves out what has no columns, such as a view whose table is gone.
func (r *reader) readSchema(ctx context.Context, schema string) ([]*relation, error) {
	var relations []*relation
	byName := map[string]*relation{}
	addTable := func(row []string) {
		rel := newRelation(row)
		rel.OnMariaDB = r.session.IsMariaDB()
		relations = append(relations, rel)
		byName[rel.Name] = rel
	}
	toItsTable := func(add func(*relation, []string)) func([]string) {
		return func(row []string) {
			if rel := byName[row[1]]; rel != nil {
				add(rel, row[2:])
			}
		}
	}

	if err := r.eachRow(ctx, tablesQuery, schema, addTable); err != nil {
		return nil, err
	}
	if err := r.eachRow(ctx, columnsQuery, schema, toItsTable((*relation).addColumn)); err != nil {
		return nil, err
	}
	if err := r.eachRow(ctx, keysQuery, schema, toItsTable((*relation).addKeyPart)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(relations, func(rel *relation) bool { return len(rel.Columns) == 0 }), nil
}

func (r *reader) eachRow(ctx context.Context, query, schema string, add func(row []string)) error {
	rows, err := r.session.Texts(ctx, fmt.Sprintf(query, syntax.QuoteString(schema)))
	for _, row := range rows {
		if r.sameTable(row[0], schema) { // information_schema may ignore case and accents
			add(row)
		}
	}
	return err
}

func newRelation(row []string) *relation {
	rel := &relation{kind: row[2], engine: row[3], formulas: map[string]string{}}
	rel.Schema = row[0]
	rel.Name = row[1]
	rel.Details = map[string]allowlist.ColumnDetails{}
	if rel.kind != viewKind { // whose comment is the word VIEW
		rel.Comment = row[4]
	}
	return rel
}

func (rel *relation) addColumn(row []string) {
	const (
		atName = iota
		atType
		atNullable
		atComment
		atExtra
		atGeneration
		atDefault
	)
	name := row[atName]
	columnType := row[atType]
	details := allowlist.ColumnDetails{
		Type:      displayWidth.ReplaceAllString(columnType, "$1"),
		NotNull:   row[atNullable] == "NO",
		Comment:   row[atComment],
		Invisible: strings.Contains(row[atExtra], "INVISIBLE"),
	}
	if strings.HasPrefix(columnType, "enum(") {
		details.Type = "enum"
		details.Values = enumValues(columnType)
	}
	rel.Columns = append(rel.Columns, name)
	rel.Details[name] = details
	rel.formulas[name] = row[atGeneration] + " " + row[atDefault]
}

var (
	// displayWidth matches the 11 of MariaDB's int(11), which means nothing. It keeps tinyint(1), which is a boolean.
	displayWidth = regexp.MustCompile(`^(\w*int)\((?:[2-9]|\d\d+)\)`)

	enumValue   = regexp.MustCompile(`'(?:[^'\\]|''|\\.)*'`)
	enumEscapes = strings.NewReplacer("''", "'", `\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00")
)

func enumValues(columnType string) []string {
	values := enumValue.FindAllString(columnType, -1)
	for i, quoted := range values {
		values[i] = enumEscapes.Replace(quoted[1 : len(quoted)-1])
	}
	return values
}

// addKeyPart takes the parts of each key in their order.
func (rel *relation) addKeyPart(row []string) {
	column := row[1]
	target := allowlist.TableName{Schema: row[2], Name: row[3]}
	referenced := row[4]
	position := row[5]
	if target.Name == "" {
		rel.PrimaryKey = append(rel.PrimaryKey, column)
		return
	}
	if position == "1" || len(rel.ForeignKeys) == 0 {
		rel.ForeignKeys = append(rel.ForeignKeys, allowlist.ForeignKey{To: target})
	}
	key := &rel.ForeignKeys[len(rel.ForeignKeys)-1]
	key.Columns = append(key.Columns, column)
	key.References = append(key.References, referenced)
}
