// Package catalog reads from a server which tables it has, and where their columns get their data.
//
// Start at [Load]. tables.go reads information_schema, and definitions.go SHOW CREATE.
// lineage.go follows data between tables, and trace.go through the query of a view.
package catalog

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// Load returns the named tables, or all those of the connection's database.
func Load(ctx context.Context, db *sql.DB, names []string) (tables []allowlist.Table, err error) {
	err = session.Do(ctx, db, session.Setup{}, func(s *session.Session) error {
		tables, err = load(ctx, s, names)
		return err
	})
	return tables, err
}

func load(ctx context.Context, s *session.Session, names []string) ([]allowlist.Table, error) {
	r, err := newReader(ctx, s)
	if err != nil {
		return nil, err
	}
	var tables []allowlist.Table
	if len(names) == 0 {
		tables, err = r.ownTables(ctx)
	} else {
		tables, err = r.namedTables(ctx, names)
	}
	if err != nil {
		return nil, err
	}

	const trustUnseen = false
	lineage, err := r.readLineage(ctx, tables, trustUnseen)
	if err != nil {
		return nil, err
	}
	trustViews := len(names) > 0
	lineage.Annotate(tables, trustViews)
	dropInnerSources(tables)
	return tables, nil
}

// ownTables leaves out sequences, which hold no data.
func (r *reader) ownTables(ctx context.Context) ([]allowlist.Table, error) {
	if r.session.Database() == "" {
		return nil, errors.New(`the connection has no default database; name one in the DSN, or each table as "database.table"`)
	}
	relations, err := r.schema(ctx, r.session.Database())
	if err != nil {
		return nil, err
	}
	var tables []allowlist.Table
	for _, rel := range relations {
		if rel.kind == sequenceKind {
			continue
		}
		if err := r.define(ctx, rel); err != nil {
			return nil, err
		}
		tables = append(tables, rel.Table)
	}
	return tables, nil
}

func (r *reader) namedTables(ctx context.Context, names []string) ([]allowlist.Table, error) {
	fullNames := make([]string, len(names))
	for i, name := range names {
		rel, err := r.findWritten(ctx, name)
		if err != nil {
			return nil, err
		}
		fullNames[i] = name
		if rel != nil {
			fullNames[i] = rel.Schema + "." + rel.Name
		}
	}
	return dialect.Pick(r.tables(), fullNames, r.sameTable)
}

// findWritten takes "table", in the connection's database, or "database.table". It returns nil if there is none.
func (r *reader) findWritten(ctx context.Context, written string) (*relation, error) {
	rel, err := r.find(ctx, allowlist.TableName{Schema: r.session.Database(), Name: written})
	schema, name, hasSchema := strings.Cut(written, ".")
	if rel != nil || err != nil || !hasSchema {
		return rel, err
	}
	return r.find(ctx, allowlist.TableName{Schema: schema, Name: name})
}

// Live is what a server has of a policy's tables.
type Live struct {
	Tables              []allowlist.Table
	Lineage             *dialect.Lineage
	UnreadableViews     []allowlist.TableName // of which Lineage can say nothing
	LowerCaseTableNames bool
}

// Inspect reads the tables of a policy, all of which have a Schema.
//
// It runs as the sink's user, which should see nothing but those tables. So unlike [Load], it takes
// a table beneath a view, which the user cannot see, to have no data but its own.
func Inspect(ctx context.Context, s *session.Session, policy allowlist.Catalog) (Live, error) {
	r, err := newReader(ctx, s)
	if err != nil {
		return Live{}, err
	}
	r.assumed = policy.Hidden
	live := Live{LowerCaseTableNames: r.lowerCase}
	for _, table := range policy.Tables {
		name := allowlist.TableName{Schema: table.Schema, Name: table.Name}
		rel, err := r.find(ctx, name)
		if err != nil {
			return Live{}, err
		}
		if rel == nil {
			continue
		}
		live.Tables = append(live.Tables, rel.Table)
		if rel.kind == viewKind && !rel.isReadable {
			live.UnreadableViews = append(live.UnreadableViews, name)
		}
	}

	const trustUnseen = true
	live.Lineage, err = r.readLineage(ctx, live.Tables, trustUnseen)
	return live, err
}

// A reader reads each database, and each definition, when it is first needed.
type reader struct {
	session   *session.Session
	lowerCase bool
	sameTable dialect.SameName

	assumed   []allowlist.Column // taken to exist, where the user can see only a part of their table
	schemas   map[string][]*relation
	relations []*relation // of all those schemas
}

func newReader(ctx context.Context, s *session.Session) (*reader, error) {
	rows, err := s.Texts(ctx, "SELECT @@lower_case_table_names")
	if err != nil {
		return nil, err
	}
	lowerCase := rows[0][0] != "0"
	return &reader{session: s, lowerCase: lowerCase, sameTable: syntax.SameTable(lowerCase), schemas: map[string][]*relation{}}, nil
}

// systemSchemas hold the server's own tables, some of which have samples of any column.
var systemSchemas = dialect.Words("information_schema performance_schema mysql sys")

func isSystem(schema string) bool { return systemSchemas[syntax.Fold(schema)] }

// schema returns what the user can see in a database.
func (r *reader) schema(ctx context.Context, name string) ([]*relation, error) {
	key := name
	if r.lowerCase {
		key = syntax.Fold(name)
	}
	relations, isRead := r.schemas[key]
	if isRead || name == "" {
		return relations, nil
	}
	relations, err := r.readSchema(ctx, name)
	r.schemas[key] = relations
	r.relations = append(r.relations, relations...)
	return relations, err
}

// find returns a table with its definition, or nil if the user can see none of that name.
func (r *reader) find(ctx context.Context, name allowlist.TableName) (*relation, error) {
	relations, err := r.schema(ctx, name.Schema)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(relations, func(rel *relation) bool { return r.sameTable(rel.Name, name.Name) })
	if i < 0 {
		return nil, nil
	}
	return relations[i], r.define(ctx, relations[i])
}

// tables returns all that has been read.
func (r *reader) tables() []allowlist.Table {
	tables := make([]allowlist.Table, len(r.relations))
	for i, rel := range r.relations {
		tables[i] = rel.Table
	}
	return tables
}
