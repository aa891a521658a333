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
	policy         allowlist.Tables
	outline        allowlist.Outline
	limits         string
	maxResultBytes int
}

func newTableListing(policy allowlist.Tables, limits string, maxResultBytes int) tableListing {
	return tableListing{policy: policy, outline: policy.Outline(), limits: limits, maxResultBytes: maxResultBytes}
}

// summary returns the description of the query tool. It has the tables in full if they fit, and
// otherwise as many names as do.
func (l tableListing) summary(describeTool string) string {
	start := "Runs a SQL query, and returns its rows as JSON. " + l.limits + " "
	whole := start + strings.TrimSpace(l.policy.Describe())
	if len(whole) <= maxDescriptionBytes {
		return whole
	}
	if len(l.outline.Tables) == 0 { // the dialect describes its tables only all together
		return start + "First call " + describeTool + "."
	}

	summary := start + l.outline.Rules + "\n"
	advice := fmt.Sprintf("First call %s for their columns. There are %d tables in all.", describeTool, len(l.outline.Tables))
	for _, table := range l.outline.Tables {
		longer := summary + table.Name + "\n"
		if len(longer)+len(advice) > maxDescriptionBytes {
			break
		}
		summary = longer
	}
	return summary + advice
}

type describeTablesArgs struct {
	Tables []string `json:"tables,omitempty" validate:"max=50,dive,freetext,max=300" description:"The names of the tables to describe."`
	Search string   `json:"search,omitempty" validate:"freetext,max=200" description:"Describes the tables that have this text in a name or a comment."`
	Offset int      `json:"offset,omitempty" validate:"min=0" description:"To read on, the offset that a cut result gave."`
}

func (l tableListing) describe(_ context.Context, args describeTablesArgs) (string, error) {
	lines := l.named(args.Tables)
	if args.Search != "" {
		lines = append(lines, l.having(args.Search)...)
	}
	if len(args.Tables) == 0 && args.Search == "" {
		lines = l.all()
	}
	if len(lines) == 0 {
		return "", gate.Failf("no table or column has that in its name or comment; leave search out to list them all")
	}
	return showPart(strings.Join(lines, "\n"), args.Offset, l.maxResultBytes)
}

// named returns for each name its table's description, or why there is none. One wrong name does
// not cost the model the others.
func (l tableListing) named(names []string) []string {
	var lines []string
	for _, name := range names {
		line, err := l.policy.DescribeTable(name)
		if err != nil {
			line = err.Error()
		}
		lines = append(lines, line)
	}
	return lines
}

// having returns the descriptions that have a text, in any letter case.
func (l tableListing) having(text string) []string {
	text = strings.ToLower(text)
	var lines []string
	for _, line := range l.inFull() {
		if strings.Contains(strings.ToLower(line), text) {
			lines = append(lines, line)
		}
	}
	return lines
}

// all returns every table in full if that fits in one result, and otherwise a short list.
func (l tableListing) all() []string {
	full := l.inFull()
	if len(l.outline.Tables) == 0 || len(strings.Join(full, "\n")) <= l.maxResultBytes {
		return full
	}
	lines := []string{"These are the tables. For their columns, call this tool again and give their names."}
	for _, table := range l.outline.Tables {
		lines = append(lines, table.Brief)
	}
	return lines
}

func (l tableListing) inFull() []string {
	if len(l.outline.Tables) == 0 {
		return strings.Split(l.outline.Rules, "\n")
	}
	var lines []string
	for _, table := range l.outline.Tables {
		lines = append(lines, table.Full)
	}
	return lines
}
