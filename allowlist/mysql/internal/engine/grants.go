package engine

import (
	"fmt"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// Grants returns the statements that let an account read just the visible columns.
//
// SHOW VIEW gives no data. It lets Load, Verify and the tenants' guard read the definition of a
// view, and also that of a table, where a user otherwise sees only the columns that it may read.
func (e *Engine) Grants(account string) (string, error) {
	var out strings.Builder
	grantee := quoteAccount(account)
	for _, table := range e.listed.Tables {
		columns := strings.Join(dialect.Map(table.Columns, syntax.Quote), ", ")
		fmt.Fprintf(&out, "GRANT SELECT (%s), SHOW VIEW ON %s TO %s;\n", columns, syntax.QuoteTable(table.Schema, table.Name), grantee)
	}
	if e.listed.Tenant != "" {
		fmt.Fprintf(&out, "GRANT EXECUTE ON FUNCTION %s TO %s;\n", syntax.QuoteTable(e.home, e.listed.Tenant), grantee)
	}
	return out.String(), nil
}

// quoteAccount takes a role, a user or user@host, whose parts may be in quotes.
func quoteAccount(account string) string {
	at := strings.LastIndexByte(account, '@')
	if at < 0 {
		return quotePart(account)
	}
	return quotePart(account[:at]) + "@" + quotePart(account[at+1:])
}

func quotePart(part string) string {
	for _, quote := range []string{"'", "`", `"`} {
		if len(part) > 1 && strings.HasPrefix(part, quote) && strings.HasSuffix(part, quote) {
			return syntax.Quote(strings.ReplaceAll(part[1:len(part)-1], quote+quote, quote))
		}
	}
	return syntax.Quote(part)
}
