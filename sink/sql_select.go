package sink

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/ctxerr"
	"github.com/sinksafe/sinksafe/internal/errtext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	// maxResultLimit caps both options, so that a dialect's sums of them fit in 32 bits.
	maxResultLimit = 1 << 29

	// engineGrace lets the database's own timeout come first, which keeps the connection usable.
	engineGrace = time.Second

	maxLoggedQueryBytes = 4096
)

// WithMaxRows replaces the limit of 10,000 rows from one Select.
func WithMaxRows(n int) SQLOption {
	return sqlOption(func(s *SQL) { setLimit(&s.maxRows, min(n, maxResultLimit)) })
}

// WithMaxResultBytes replaces the limit of 4 MiB on the values from one Select.
func WithMaxResultBytes(n int) SQLOption {
	return sqlOption(func(s *SQL) { setLimit(&s.maxBytes, min(n, maxResultLimit)) })
}

// AllowSelect permits Select on the queries of t, unless t has tenants.
func (s *SQL) AllowSelect(t allowlist.Tables) capability.Permit {
	return capability.NewPermit(s.core, "sql.select", t)
}

// AllowTenantSelect permits Select on the queries of t, which must have been made
// with allowlist.WithTenant, and has them run for this tenant. A grant that names
// two tenants for one policy allows neither until it is narrowed.
func (s *SQL) AllowTenantSelect(t allowlist.Tables, tenant string) capability.Permit {
	return s.AllowSelect(t).ForTenant(tenant)
}

// A Result is what a query returned, ready to marshal. It is as untrusted as
// anything else that the model reads.
type Result struct {
	Columns []string `json:"columns"`
	// Each value is nil, a bool, an int64, a finite float64, a string, a []byte or a
	// time.Time, which is a timestamptz in the session's zone. What none of the others
	// holds exactly, such as a decimal, a date or a timestamp with no zone, is a string.
	Rows [][]any `json:"rows"`
	// Truncated reports that there were more rows than the limits allow.
	Truncated bool `json:"truncated"`
	// Note tells the model how to get the rest. It is empty unless Truncated.
	Note string `json:"note,omitempty"`
}

// DescribeLimits returns a sentence for a prompt, with the limits of [SQL.Select].
func (s *SQL) DescribeLimits() string {
	return fmt.Sprintf("A query is stopped after %v, and its result is cut at %d rows or %d bytes.", s.core.timeout, s.maxRows, s.maxBytes)
}

// Select runs a model's query as one read-only statement, on a connection of its
// own from a *sql.DB, and leaves nothing on that connection.
//
// Every error is fit to show the model. A mistake that the database found is a
// Rejection, and so is one value that is far over the limit.
func (s *SQL) Select(ctx context.Context, g capability.Grant, query allowlist.Select) (Result, error) {
	tables := query.Policy()
	permit := s.AllowSelect(tables)
	var tenant string
	if tables.ByTenant() {
		tenant = g.Tenant(permit)
	}
	if tenant != "" {
		permit = permit.ForTenant(tenant)
	}
	subject := refuse.Clip(query.String(), maxLoggedQueryBytes)
	return run(ctx, call{s.core, g, permit, subject}, func() (Result, error) {
		return s.selectFor(ctx, tenant, query)
	})
}

// selectFor runs a query that the grant allows.
func (s *SQL) selectFor(ctx context.Context, tenant string, query allowlist.Select) (Result, error) {
	if query.Policy().ByTenant() && tenant == "" {
		refusal := refuse.New(sinksafe.CodeNotGranted, "this conversation has no tenant; do not retry")
		refusal.Detail = "a policy with tenants needs one permit from AllowTenantSelect"
		return Result{}, refusal
	}
	db, isPool := s.db.(*sql.DB)
	if !isPool {
		return Result{}, errors.New("sink: Select needs a *sql.DB, since it makes its own transaction")
	}

	timeout := s.core.timeout
	deadline := time.Now().Add(timeout).Add(engineGrace) // in two steps, since the sum could overflow
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	request := allowlist.Run{Query: query.String(), Tenant: tenant, MaxRows: s.maxRows, MaxBytes: s.maxBytes, Timeout: timeout}
	kept := rowCollector{rows: [][]any{}, maxRows: s.maxRows, bytesLeft: s.maxBytes}
	columns, err := access.Read(query).Run(ctx, db, request, kept.add)
	if err != nil {
		return Result{}, selectError(ctxerr.Wrap(ctx, err))
	}
	result := Result{Columns: columns, Rows: kept.rows, Truncated: kept.truncated}
	if result.Truncated {
		result.Note = refuse.MoreRows(len(result.Rows))
	}
	return result, nil
}

// selectError returns an error whose text is fit for the model. A driver's can name tables and hosts.
func selectError(err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return errtext.Replace("the query took too long; make it read fewer rows", err)
	case sinksafe.Code(err) != "":
		return err
	case errors.Is(err, context.Canceled):
		return errtext.Replace("the query was cancelled", err)
	}
	return errtext.Replace("the database could not run the query", err)
}

// A rowCollector keeps the rows of a result, up to the limits.
type rowCollector struct {
	rows      [][]any
	maxRows   int
	bytesLeft int
	truncated bool
}

// add keeps a row if it is within the limits, and reports whether it was.
func (c *rowCollector) add(row []any) bool {
	for i, value := range row {
		row[i] = marshalable(value)
		c.bytesLeft -= sizeOf(row[i])
	}
	if len(c.rows) == c.maxRows || c.bytesLeft < 0 {
		c.truncated = true
		return false
	}
	c.rows = append(c.rows, row)
	return true
}

// marshalable turns what package json would refuse into text, and keeps empty bytes apart from null.
func marshalable(value any) any {
	const lastRFC3339Year = 9999
	switch value := value.(type) {
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return strconv.FormatFloat(value, 'g', -1, 64)
		}
	case []byte:
		if value == nil {
			return []byte{}
		}
	case time.Time:
		if value.Year() < 0 || value.Year() > lastRFC3339Year {
			return value.Format(time.RFC3339Nano)
		}
	}
	return value
}

// sizeOf returns how many bytes a value counts for.
func sizeOf(value any) int {
	const least = 8 // so that the limit on bytes bounds the number of values too
	switch value := value.(type) {
	case string:
		return max(len(value), least)
	case []byte:
		return max(len(value), least)
	}
	return least
}
