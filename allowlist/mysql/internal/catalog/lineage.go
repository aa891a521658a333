package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

const mergeEngine = "MRG_MYISAM"

// proxyEngines show the rows of another table, which may be one of this server's.
var proxyEngines = dialect.Words("FEDERATED CONNECT SPIDER OQGRAPH")

// A flow is one direct source of a column.
type flow struct {
	column, source allowlist.Column
	computed       bool
}

// A survey gathers the flows into some tables, and into all that those read.
type survey struct {
	*reader
	trustUnseen bool // whether what the user cannot see is taken to have no data but its own

	queue       []*relation
	isQueued    map[*relation]bool
	flows       []flow
	innerTables int
}

// readLineage finds where the columns of some tables get their data.
func (r *reader) readLineage(ctx context.Context, tables []allowlist.Table, trustUnseen bool) (*dialect.Lineage, error) {
	s := survey{reader: r, trustUnseen: trustUnseen, isQueued: map[*relation]bool{}}
	for _, table := range tables {
		if _, err := s.visit(ctx, allowlist.TableName{Schema: table.Schema, Name: table.Name}); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(s.queue); i++ { // it grows meanwhile
		if err := s.addRelation(ctx, s.queue[i]); err != nil {
			return nil, err
		}
	}

	lineage := dialect.NewLineage(r.tables())
	for _, f := range s.flows {
		if f.computed {
			lineage.Computes(f.column, f.source)
		} else {
			lineage.Holds(f.column, f.source)
		}
	}
	return lineage, nil
}

// visit finds a table, and queues it. It returns nil if the user cannot see it.
func (s *survey) visit(ctx context.Context, name allowlist.TableName) (*relation, error) {
	rel, err := s.find(ctx, name)
	if rel != nil {
		s.enqueue(rel)
	}
	return rel, err
}

func (s *survey) enqueue(rel *relation) {
	if !s.isQueued[rel] {
		s.isQueued[rel] = true
		s.queue = append(s.queue, rel)
	}
}

func (s *survey) holds(column, source allowlist.Column) {
	s.flows = append(s.flows, flow{column: column, source: source})
}

func (s *survey) holdsAnything(rel *relation) {
	for _, name := range rel.Columns {
		s.holds(dialect.ColumnOf(rel.Table, name), dialect.AnyColumn)
	}
}

func (s *survey) addRelation(ctx context.Context, rel *relation) error {
	if err := s.define(ctx, rel); err != nil {
		return err
	}
	switch {
	case isSystem(rel.Schema) || proxyEngines[rel.engine]:
		s.holdsAnything(rel)
	case rel.kind == viewKind && rel.isReadable:
		return s.addView(ctx, rel)
	case rel.kind == viewKind && !s.trustUnseen:
		s.holdsAnything(rel)
	case rel.engine == mergeEngine:
		return s.addMerge(ctx, rel)
	case rel.engine == "MYISAM":
		s.enqueueMergeTables()
	}
	s.addGeneratedColumns(rel)
	return nil
}

// addGeneratedColumns also counts a default that is computed from another column.
func (s *survey) addGeneratedColumns(rel *relation) {
	for _, name := range rel.Columns {
		formula := simplified(rel.formulas[name])
		if !strings.Contains(formula, "`") {
			continue
		}
		for _, source := range rel.Columns {
			if strings.Contains(formula, simplified(syntax.Quote(source))) {
				s.holds(dialect.ColumnOf(rel.Table, name), dialect.ColumnOf(rel.Table, source))
			}
		}
	}
}

// simplified drops case, and the backslashes that MySQL adds to an expression in information_schema.
func simplified(text string) string { return strings.ReplaceAll(syntax.Fold(text), `\`, "") }

// enqueueMergeTables queues those that a MyISAM table could be a part of, since it does not say.
func (s *survey) enqueueMergeTables() {
	for _, rel := range s.relations {
		if rel.engine == mergeEngine {
			s.enqueue(rel)
		}
	}
}

// addMerge ties each column of a MERGE table to the one in the same place in each part, whatever its name.
func (s *survey) addMerge(ctx context.Context, merge *relation) error {
	if !merge.isReadable {
		s.holdsAnything(merge)
	}
	for _, name := range merge.merged {
		part, err := s.visit(ctx, name)
		if err != nil {
			return err
		}
		switch {
		case part == nil:
		case len(part.Columns) != len(merge.Columns):
			s.holdsAnything(merge)
			s.holdsAnything(part)
		default:
			for i := range merge.Columns {
				whole := dialect.ColumnOf(merge.Table, merge.Columns[i])
				piece := dialect.ColumnOf(part.Table, part.Columns[i])
				s.holds(whole, piece)
				s.holds(piece, whole)
			}
		}
	}
	return nil
}

// dropInnerSources takes out of Sources the steps within views, which are no columns of the database.
func dropInnerSources(tables []allowlist.Table) {
	isInner := func(column allowlist.Column) bool { return column.Schema == innerSchema }
	for _, table := range tables {
		for name, sources := range table.Sources {
			table.Sources[name] = slices.DeleteFunc(sources, isInner)
			if len(table.Sources[name]) == 0 {
				delete(table.Sources, name)
			}
		}
	}
}
