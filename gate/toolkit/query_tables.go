package toolkit

import (
	"context"
	"fmt"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
)

// maxDescriptionBytes is the lowest limit that providers are known to put on a tool's description.
// OpenAI's API has refused a whole request for more.
const maxDescriptionBytes = 1024

// A tableListing tells the model which tables it may query.
type tableListing struct {
	instruction    string   // a line that names the dialect
	tables         []string // a line for each, as "name(column, column)"
	maxResultBytes int
}

func newTableListing(policy allowlist.Tables, maxResultBytes int) tableListing {
	lines := strings.Split(strings.TrimSpace(policy.Describe()), "\n")
	return tableListing{instruction: lines[0], tables: lines[1:], maxResultBytes: maxResultBytes}
}

// summary returns the description of the query tool. It has the tables with their columns if they
// fit, and otherwise as many names as do.
func (l tableListing) summary(describeTool string) string {
	start := "Runs a SQL query, and returns its rows as JSON. " + l.instruction + "\n"
	whole := start + strings.Join(l.tables, "\n")
	if len(whole) <= maxDescriptionBytes {
		return whole
	}

	advice := fmt.Sprintf("First call %s for their columns. There are %d tables in all.", describeTool, len(l.tables))
	var names strings.Builder
	for _, table := range l.tables {
		name, _, _ := strings.Cut(table, "(")
		if len(start)+names.Len()+len(name)+len("\n")+len(advice) > maxDescriptionBytes {
			break
		}
		names.WriteString(name + "\n")
	}
	return start + names.String() + advice
}

type describeTablesArgs struct {
	Search string `json:"search,omitempty" validate:"freetext,max=200" description:"Lists only the tables that have this text in their name or in a column's."`
	Offset int    `json:"offset,omitempty" validate:"min=0" description:"To read on, the offset that a cut result gave."`
}

func (l tableListing) describe(_ context.Context, args describeTablesArgs) (string, error) {
	search := strings.ToLower(args.Search)
	var found []string
	for _, table := range l.tables {
		if strings.Contains(strings.ToLower(table), search) {
			found = append(found, table)
		}
	}
	if len(found) == 0 {
		return "", gate.Failf("no table or column has that in its name; leave search out to list them all")
	}
	return showPart(strings.Join(found, "\n"), args.Offset, l.maxResultBytes)
}
