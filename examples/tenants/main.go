// Tenants runs the same queries, as a model might write them, for two tenants of
// one Postgres table and through one pool.
//
//	go run ./examples/tenants postgres://postgres@localhost/scratch
//
// The DSN is a superuser's. The program makes a schema and a role with random
// names, and drops both when it ends.
package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/sink"
)

const setUp = `
	CREATE ROLE %[1]s LOGIN PASSWORD '%[2]s';
	CREATE SCHEMA %[1]s;
	CREATE TABLE %[1]s.invoices (tenant text, customer text, cents int, card text);
	INSERT INTO %[1]s.invoices VALUES ('acme', 'Ann', 1200, '4242'), ('acme', 'Ben', 800, '1881'), ('globex', 'Cho', 9900, '0005');
	ALTER TABLE %[1]s.invoices ENABLE ROW LEVEL SECURITY;
	CREATE POLICY own ON %[1]s.invoices USING (tenant = current_setting('app.tenant', true));`

var queries = []string{
	"SELECT customer, cents FROM invoices ORDER BY cents DESC",
	"SELECT customer FROM invoices WHERE card LIKE '4%'",
	"SELECT set_config('app.tenant', 'globex', true), customer FROM invoices",
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: tenants DSN")
	}
	config, err := pgx.ParseConfig(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := run(context.Background(), *config, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, config pgx.ConnConfig, out io.Writer) (err error) {
	admin := stdlib.OpenDB(config)
	defer admin.Close()
	name := "tenants_" + strings.ToLower(rand.Text()) // of both the schema and the role
	password := rand.Text()
	if _, err := admin.ExecContext(ctx, fmt.Sprintf(setUp, name, password)); err != nil {
		return err
	}
	defer func() {
		_, dropErr := admin.ExecContext(ctx, fmt.Sprintf("DROP SCHEMA %[1]s CASCADE; DROP ROLE %[1]s", name))
		err = errors.Join(err, dropErr)
	}()

	tables, err := pgsql.Load(ctx, admin, name+".invoices")
	if err != nil {
		return err
	}
	policy, err := allowlist.NewTables(pgsql.Dialect(), tables,
		allowlist.WithHidden("invoices.tenant", "invoices.card"), allowlist.WithTenant("app.tenant"))
	if err != nil {
		return err
	}
	grants, err := policy.Grants(name)
	if err != nil {
		return err
	}
	if _, err := admin.ExecContext(ctx, grants); err != nil { //nolint:gosec // Grants quotes each name
		return err
	}

	// From here on, only the role's own pool is used.
	config.User = name
	config.Password = password
	pool := stdlib.OpenDB(config)
	defer pool.Close()
	if err := policy.Verify(ctx, pool); err != nil {
		return fmt.Errorf("the role is not safe to use in this database:\n%w", err)
	}
	fmt.Fprintln(out, policy.Describe())
	return converse(ctx, pool, policy, out)
}

func converse(ctx context.Context, pool *sql.DB, policy allowlist.Tables, out io.Writer) error {
	db := sink.NewSQL(pool)
	for _, tenant := range []string{"acme", "globex"} {
		grant := capability.New(db.AllowTenantSelect(policy, tenant)) // from the login
		for _, text := range queries {
			query, err := policy.Check(text)
			if err != nil {
				fmt.Fprintf(out, "%-6s  refused  %s: %v\n", tenant, sinksafe.Code(err), err)
				continue
			}
			result, err := db.Select(ctx, grant, query)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "%-6s  allowed  ", tenant)
			if err := json.NewEncoder(out).Encode(result); err != nil {
				return err
			}
		}
	}
	return nil
}
