package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/mysqltest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
)

func TestGrantsQuoteWhatTheyName(t *testing.T) {
	policy := allowlist.MustTables(mysql.Dialect(), []allowlist.Table{{Schema: "d", Name: "a`b", Columns: []string{"order"}, Hidden: []string{"secret"}}})
	for account, want := range map[string]string{
		"app":              "`app`",
		"app@10.%":         "`app`@`10.%`",
		"'app'@'%'":        "`app`@`%`",
		"a@b.example@%":    "`a@b.example`@`%`",
		"x`; DROP USER y;": "`x``; DROP USER y;`",
	} {
		assert.Equal(t, "GRANT SELECT (`order`), SHOW VIEW ON `d`.`a``b` TO "+want+";\n", must.Get(policy.Grants(account)))
	}
}

func TestVerify(t *testing.T) {
	const script = sqltest.Script + `
		CREATE VIEW recent AS SELECT id, body FROM drafts;
		CREATE FUNCTION f() RETURNS int DETERMINISTIC RETURN 1;
		CREATE FUNCTION listed() RETURNS int DETERMINISTIC RETURN 1;`
	tables := append(sqltest.Tables(), allowlist.Table{Name: "recent", Columns: []string{"ID", "body"}})
	policy := allowlist.MustTables(mysql.Dialect(), tables, allowlist.WithFunctions("listed"))

	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		for _, test := range []struct{ name, change, want string }{
			{"just the grants", "DO 0", ""},
			{"the whole of a table with nothing hidden", "GRANT SELECT ON tags TO $user", ""},
			{"a listed function", "GRANT EXECUTE ON FUNCTION listed TO $user", ""},
			{"a role that adds nothing", "GRANT SELECT (id) ON notes TO $role; GRANT $role TO $user", ""},

			{"a new column", "ALTER TABLE tags ADD extra int", "tags has columns that the policy neither lists nor hides: extra"},
			{"a new column in a view", "CREATE OR REPLACE VIEW recent AS SELECT id, body, 1 AS extra FROM drafts", "neither lists nor hides: extra"},
			{"a hidden column is gone", "ALTER TABLE notes DROP secret", "notes lacks columns that the policy has: secret"},
			{"a table is gone", "DROP TABLE tags", "tags does not exist"},
			{"a view copies a hidden column", "CREATE OR REPLACE VIEW recent AS SELECT id, secret AS body FROM notes", "recent.body shows the data of the hidden column"},
			{"a column is made of a hidden one", "ALTER TABLE notes DROP body; ALTER TABLE notes ADD body text AS (upper(secret))", "notes.body shows the data"},
			{"a view cannot be judged", "REVOKE SHOW VIEW ON recent FROM $user", "grant it SHOW VIEW"},
			{"a view cannot be read", "CREATE OR REPLACE SQL SECURITY INVOKER VIEW recent AS SELECT id, body FROM drafts", "cannot read $db.recent"},

			{"too few columns", "REVOKE SELECT (body) ON notes FROM $user", "cannot read $db.notes"},
			{"a hidden column", "GRANT SELECT (secret) ON notes TO $user", "can read more of $db.notes than the policy lists: secret"},
			{"the whole database", "GRANT SELECT ON $db.* TO $user", "can read more of $db.drafts"},
			{"everything", "GRANT SELECT ON *.* TO $user", "has SELECT on *.*"},
			{"the accounts", "GRANT SELECT ON mysql.user TO $user", "has SELECT on mysql.user"},
			{"writing", "GRANT UPDATE (body, id), DELETE ON notes TO $user", "can write"},
			{"files", "GRANT FILE ON *.* TO $user", "has FILE"},
			{"SUPER", "GRANT SUPER ON *.* TO $user", "SUPER"},
			{"a function", "GRANT EXECUTE ON FUNCTION f TO $user", "has EXECUTE on FUNCTION $db.f"},
			{"every function", "GRANT EXECUTE ON $db.* TO $user", "has EXECUTE on $db.*"},
			{"granting", "GRANT SELECT (id) ON notes TO $user WITH GRANT OPTION", "can grant"},
			{"writing in a role", "GRANT INSERT ON tags TO $role; GRANT $role TO $user", "can write"},
			{"reading in a role", "GRANT SELECT (secret) ON notes TO $role; GRANT $role TO $user", "can read more of $db.notes"},
			{"a role within a role", "GRANT DROP ON tags TO $role_2; GRANT $role_2 TO $role; GRANT $role TO $user", "can write"},
		} {
			t.Run(test.name, func(t *testing.T) {
				db := server.New(t, script)
				user, pool := grantedUser(t, db, policy)
				expand := strings.NewReplacer("$user", user, "$role", user+"_role", "$db", db.Name).Replace
				mysqltest.Exec(t, db.DB, expand("CREATE ROLE $role, $role_2; "+test.change))

				err := policy.Verify(t.Context(), pool)
				if test.want == "" {
					require.NoError(t, err)
					return
				}
				require.ErrorContains(t, err, expand(test.want))
				assert.NotContains(t, err.Error(), "PASSWORD")
			})
		}
	})
}

func TestVerifyReportsRoot(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server *mysqltest.Server) {
		policy := allowlist.MustTables(mysql.Dialect(), sqltest.Tables())
		assert.ErrorContains(t, policy.Verify(t.Context(), server.New(t, sqltest.Script).DB), "the user can write")
	})
}

func TestVerifyComparesTheCaseOfTableNames(t *testing.T) {
	test := func(t *testing.T, server *mysqltest.Server) {
		db := server.New(t, sqltest.Script)
		right := allowlist.MustTables(mysql.Dialect(), sqltest.Tables())
		wrong := allowlist.MustTables(mysql.Dialect(mysql.WithLowerCaseTableNames()), sqltest.Tables())
		if server.LowerCaseTableNames {
			right, wrong = wrong, right
		}
		_, pool := grantedUser(t, db, right)
		assert.NoError(t, right.Verify(t.Context(), pool))
		assert.ErrorContains(t, wrong.Verify(t.Context(), pool), "lower_case_table_names")
	}
	mysqltest.Each(t, test)
	mysqltest.EachLowerCase(t, test)
}
