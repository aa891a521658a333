package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// ownRoles gives the roles that a user of MariaDB can take on, one at a time.
const ownRoles = `SELECT ROLE_NAME FROM information_schema.APPLICABLE_ROLES WHERE GRANTEE = CURRENT_USER()`

// readableColumns leaves out the databases of which every user can read a part.
const readableColumns = `SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME FROM information_schema.COLUMNS
	WHERE PRIVILEGES LIKE '%select%' AND TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')
	ORDER BY TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION`

// findExcess finds what the user can do beyond the policy, by itself or in any role that it can take on.
func (v verifier) findExcess(ctx context.Context) ([]error, error) {
	v.session.Spoil() // its roles are about to change
	roles, err := v.roles(ctx)
	if err != nil {
		return nil, err
	}
	var sentences []string
	for _, role := range roles {
		found, err := v.excessInRole(ctx, role)
		if err != nil {
			return nil, err
		}
		for _, sentence := range found {
			sentences = dialect.AppendNew(sentences, sentence)
		}
	}

	problems := make([]error, len(sentences))
	for i, sentence := range sentences {
		problems[i] = errors.New(sentence)
	}
	return problems, nil
}

// roles returns what SET ROLE must be given, in turn, to reach every privilege.
func (v verifier) roles(ctx context.Context) ([]string, error) {
	if !v.session.IsMariaDB() {
		return []string{"ALL"}, nil
	}
	rows, err := v.session.Texts(ctx, ownRoles)
	roles := []string{"NONE"}
	for _, row := range rows {
		roles = append(roles, syntax.Quote(row[0]))
	}
	return roles, err
}

func (v verifier) excessInRole(ctx context.Context, role string) ([]string, error) {
	if err := v.session.Exec(ctx, "SET ROLE "+role); err != nil {
		return nil, err
	}
	grants, err := v.session.Texts(ctx, "SHOW GRANTS")
	if err != nil {
		return nil, err
	}
	readable, err := v.session.Texts(ctx, readableColumns)
	if err != nil {
		return nil, err
	}
	var sentences []string
	for _, row := range grants {
		sentences = append(sentences, v.excessInGrant(row[0])...)
	}
	return append(sentences, v.unlistedColumns(readable)...), nil
}

const (
	nameOrAll = `(\*|` + syntax.QuotedNamePattern + `)`
	anyText   = "(?:[^`]|" + syntax.QuotedNamePattern + ")" // a character, or a whole name
)

var (
	// grantOfPrivileges has the privileges, any kind of routine, the database and the object.
	grantOfPrivileges = regexp.MustCompile(`^GRANT (` + anyText + `+?) ON ([A-Z ]*)` + nameOrAll + `\.` + nameOrAll + ` TO `)
	grantOfRoles      = regexp.MustCompile("^GRANT [`']")
	columnList        = regexp.MustCompile(` ?\(` + anyText + `*?\)`)

	harmlessPrivileges = []string{"USAGE", "SHOW VIEW", "SHOW DATABASES"}
	writingPrivileges  = []string{"ALL PRIVILEGES", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP"}
	systemDatabases    = []string{"*", "`mysql`", "`sys`", "`performance_schema`", "`performance\\_schema`"}
)

// excessInGrant judges a line of SHOW GRANTS. It never repeats the line, which can have a password's hash.
func (v verifier) excessInGrant(line string) []string {
	var sentences []string
	if strings.Contains(line, " WITH GRANT OPTION") || strings.Contains(line, " WITH ADMIN OPTION") {
		sentences = append(sentences, "the user can grant its privileges to others")
	}
	parts := grantOfPrivileges.FindStringSubmatch(line)
	if parts == nil {
		if strings.HasPrefix(line, "GRANT ") && !grantOfRoles.MatchString(line) {
			sentences = append(sentences, "the user has PROXY, or another grant that is not to read")
		}
		return sentences
	}

	privileges := columnList.ReplaceAllString(parts[1], "")
	kind := parts[2]
	database := parts[3]
	object := parts[4]
	var excess []string
	for privilege := range strings.SplitSeq(privileges, ",") {
		privilege = strings.TrimSpace(privilege)
		switch {
		case slices.Contains(harmlessPrivileges, privilege):
		case privilege == "SELECT" && !slices.Contains(systemDatabases, database): // judged column by column
		case privilege == "EXECUTE" && kind == "FUNCTION " && v.isListedFunction(database, object):
		default:
			excess = append(excess, privilege)
		}
	}
	if len(excess) > 0 {
		sentences = append(sentences, describeExcess(excess, kind+database+"."+object))
	}
	return sentences
}

func describeExcess(privileges []string, object string) string {
	has := fmt.Sprintf("has %s on %s", strings.Join(privileges, ", "), strings.ReplaceAll(object, "`", ""))
	isWriting := func(privilege string) bool { return slices.Contains(writingPrivileges, privilege) }
	if slices.ContainsFunc(privileges, isWriting) {
		return "the user can write: it " + has
	}
	return "the user " + has
}

// isListedFunction reports whether the policy needs a stored function. It takes quoted names.
func (v verifier) isListedFunction(database, function string) bool {
	if database == "*" || function == "*" {
		return false
	}
	database = syntax.Unquote(database)
	function = syntax.Unquote(function)
	same := dialect.SameName(syntax.SameColumn)
	if same.In(v.listed.Functions, database+"."+function) {
		return true
	}
	isNamed := same.In(v.listed.Functions, function) || same(v.listed.Tenant, function)
	return isNamed && v.engine.sameTable(database, v.home)
}

// unlistedColumns takes the rows of readableColumns.
func (v verifier) unlistedColumns(readable [][]string) []string {
	var tables []allowlist.TableName
	extra := map[allowlist.TableName][]string{}
	for _, row := range readable {
		name := allowlist.TableName{Schema: row[0], Name: row[1]}
		listed, _ := dialect.Find(v.listed.Tables, name.Schema, name.Name, v.engine.sameTable)
		if dialect.SameName(syntax.SameColumn).In(listed.Columns, row[2]) {
			continue
		}
		if extra[name] == nil {
			tables = append(tables, name)
		}
		extra[name] = append(extra[name], row[2])
	}

	var sentences []string
	for _, name := range tables {
		sentences = append(sentences, fmt.Sprintf("the user can read more of %s.%s than the policy lists: %s", name.Schema, name.Name, strings.Join(extra[name], ", ")))
	}
	return sentences
}
