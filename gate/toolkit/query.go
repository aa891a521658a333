package toolkit

import (
	"context"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// Query returns two read-only tools. run_query{query} runs a query that tables accepts, and its
// description has the dialect, the limits and the tables. Where those do not all fit there, it sends
// the model to describe_tables{tables}, which with no name lists them all.
//
// If the policy has tenants, [gate.Permits] is not enough to run a query. Add the user's own permit:
//
//	grant := capability.New(append(gate.Permits(tools...), db.AllowTenantSelect(tables, user.Tenant))...)
//
// The timeout, the limits on rows and the log are those that db was made with.
func Query(db *sink.SQL, tables allowlist.Tables, opts ...Option) []gate.Tool {
	s := newSettings(opts)
	sinkOptions := append([]sink.Option{noToolTimeout}, s.sinkOptions...)
	runner := queryRunner{db: db, maxResultBytes: s.maxResultBytes}
	listing := newTableListing(tables, db.DescribeLimits(), s.maxResultBytes)

	describer := sink.NewTool(s.prefix+"describe_tables", schema.MustFor[describeTablesArgs](), listing.describe, sinkOptions...)
	describe := gate.Of(describer, "Describes the tables that "+s.prefix+"run_query can read: their columns, types and keys. With no arguments it lists them all.")
	describe = describe.Using().ReadOnly()

	arguments := schema.MustFor[queryArgs](schema.WithPolicy(undescribedTables{tables}))
	query := gate.Of(sink.NewTool(s.prefix+"run_query", arguments, runner.run, sinkOptions...), listing.summary(describe.Name()))
	query = query.Using(db.AllowSelect(tables)).ReadOnly().TakingMarkers()
	return []gate.Tool{gate.Previewed(query, previewQuery), describe}
}

// undescribedTables has no Describe, so the exported schema does not repeat the tables.
type undescribedTables struct{ tables allowlist.Tables }

func (u undescribedTables) Check(query string) (allowlist.Select, error) {
	return u.tables.Check(query)
}

type queryArgs struct {
	Query allowlist.Select `json:"query" description:"One SELECT statement."`
}

func previewQuery(_ context.Context, args queryArgs) (string, error) { return args.Query.String(), nil }

type queryRunner struct {
	db             *sink.SQL
	maxResultBytes int
}

func (r queryRunner) run(ctx context.Context, args queryArgs) (string, error) {
	result, err := r.db.Select(ctx, capability.FromContext(ctx), args.Query)
	if err != nil {
		return "", err
	}
	return showRows(ctx, result, r.maxResultBytes)
}
