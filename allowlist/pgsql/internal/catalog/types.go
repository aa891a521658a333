package catalog

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
)

// typesQuery gives each type that is not built in: its kind, the type beneath it if it is an array
// or a domain, a domain's spelling of that type and its NOT NULL, and whether a built-in type has its name.
const typesQuery = `
	SELECT t.oid::text,
		CASE WHEN t.typtype = 'd' THEN 'domain' WHEN e.typarray = t.oid THEN 'array' WHEN c.relkind <> 'c' THEN 'row' END,
		coalesce(e.oid, t.typbasetype)::text, format_type(t.typbasetype, t.typtypmod), t.typnotnull::text, (b.oid IS NOT NULL)::text
	FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
	LEFT JOIN pg_type e ON e.oid = t.typelem AND t.typtype <> 'd'
	LEFT JOIN pg_class c ON c.oid = t.typrelid
	LEFT JOIN pg_type b ON b.typname = t.typname AND b.typnamespace = 'pg_catalog'::regnamespace
	WHERE ` + InUserSchema

// membersQuery gives each enum's values and each composite type's fields, in order.
const membersQuery = `
	SELECT enumtypid::text, 'value', enumlabel, enumsortorder FROM pg_enum
	UNION ALL
	SELECT c.reltype::text, 'field', a.attname, a.attnum
	FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND NOT a.attisdropped WHERE c.relkind = 'c'
	ORDER BY 4`

// The kinds of type that typesQuery tells apart.
const (
	domainKind = "domain"
	arrayKind  = "array"
	rowKind    = "row" // of a table or a view
)

// anonymousRow stands for the row type of a table, since its name is that of the table, which may be unlisted.
const anonymousRow = "record"

// A userType is a type of the application's or of an extension.
type userType struct {
	kind           string
	beneath        string // an array's element, or a domain's base
	baseSpelling   string // of a domain
	notNull        bool   // of a domain
	hasBuiltInName bool
	values, fields []string
}

// userTypes has the types by their OIDs.
type userTypes map[string]userType

func readTypes(ctx context.Context, db *sql.DB) (userTypes, error) {
	rows, err := Query(ctx, db, typesQuery)
	if err != nil {
		return nil, err
	}
	types := userTypes{}
	for _, row := range rows {
		types[row[0]] = userType{kind: row[1], beneath: row[2], baseSpelling: row[3], notNull: isTrue(row[4]), hasBuiltInName: isTrue(row[5])}
	}

	members, err := Query(ctx, db, membersQuery)
	if err != nil {
		return nil, err
	}
	for _, row := range members {
		owner := types[row[0]]
		if row[1] == "value" {
			owner.values = append(owner.values, row[2])
		} else {
			owner.fields = append(owner.fields, row[2])
		}
		types[row[0]] = owner
	}
	return types, nil
}

// describe returns what a type says of a column. It takes the server's spelling, which has the
// schema and any length or precision.
func (types userTypes) describe(id, spelling string) allowlist.ColumnDetails {
	t := types[id]
	switch t.kind {
	case rowKind:
		return allowlist.ColumnDetails{Type: anonymousRow}
	case arrayKind:
		return types.describeArray(t, spelling)
	case domainKind:
		return types.describeDomain(t, spelling)
	}
	return allowlist.ColumnDetails{Type: t.shorten(spelling), Values: slices.Clone(t.values), Fields: slices.Clone(t.fields)}
}

func (types userTypes) describeArray(array userType, spelling string) allowlist.ColumnDetails {
	details := types.describe(array.beneath, strings.TrimSuffix(spelling, "[]"))
	details.Type += "[]"
	if details.Base != "" {
		details.Base += "[]"
	}
	details.NotNull = false // a domain's is about the elements
	return details
}

func (types userTypes) describeDomain(domain userType, spelling string) allowlist.ColumnDetails {
	details := types.describe(domain.beneath, domain.baseSpelling)
	if details.Base == "" {
		details.Base = details.Type
	}
	details.Type = domain.shorten(spelling)
	details.NotNull = details.NotNull || domain.notNull
	return details
}

// shorten leaves out the schema public, unless the name would then mean a built-in type.
func (t userType) shorten(spelling string) string {
	if t.hasBuiltInName {
		return spelling
	}
	return strings.TrimPrefix(spelling, "public.")
}
