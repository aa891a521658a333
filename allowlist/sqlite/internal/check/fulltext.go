package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// matchFunction is what SQLite calls the operator MATCH.
const matchFunction = "match"

func isFullText(table *allowlist.Table) bool { return len(table.FullText.Columns) > 0 }

// indexesHidden reports whether a table's index has the words of a hidden column. Its rows then
// cannot be ranked: a score depends on the number of words in all the indexed columns, whatever their weights.
func indexesHidden(table *allowlist.Table) bool {
	return len(dialect.SameName(sqltext.SameName).Without(table.Hidden, table.FullText.Unindexed)) > 0
}

func refuseRanking() error {
	return refuse.New(sinksafe.CodeNotListed, "rank and bm25 are not available on this table; sort by a column, or by rowid")
}

// validateFullText returns an error unless a table's layout has just its columns.
func validateFullText(table *allowlist.Table) error {
	all := slices.Concat(table.Columns, table.Hidden)
	missing := dialect.SameName(sqltext.SameName).Without(all, table.FullText.Columns)
	if len(missing) > 0 || len(all) != len(table.FullText.Columns) {
		return fmt.Errorf("table %q: its FullText must have the same columns", table.Name)
	}
	return nil
}

// fullTextUsage tells a model how to search a table, whose name is spelt as a query would write it.
func fullTextUsage(table *allowlist.Table, name string) string {
	usage := fmt.Sprintf("Full-text table (FTS5): WHERE %s MATCH 'words'", name)
	if !indexesHidden(table) {
		usage += " ORDER BY rank"
	}
	return usage + fmt.Sprintf(", with rowid, snippet(%[1]s, 0, '[', ']', '…', 10) and highlight(%[1]s, 0, '[', ']').", name)
}

// confineSearches returns a valid query that searches, shows and weighs just the visible columns of
// each full-text table, which it numbers as if there were no others.
func (p *Policy) confineSearches(text sqltext.Text) (sqltext.Text, error) {
	if len(p.fullText) == 0 {
		return text, nil
	}
	arguments := text.FullTextArguments()
	for _, name := range arguments {
		if err := p.checkFullTextArgument(text, name); err != nil {
			return text, err
		}
	}

	var edits []sqltext.Edit
	namesPartial := false
	for _, table := range p.fullText {
		if len(table.Hidden) == 0 || !text.Mentions(sqltext.Fold(table.Name)) {
			continue
		}
		more, err := p.confine(text, table)
		if err != nil {
			return text, err
		}
		edits = append(edits, more...)
		namesPartial = true
	}
	if !namesPartial {
		return text, nil
	}
	confined := text.Apply(edits)
	return confined.Apply(confined.InertRanks()), nil
}

// checkFullTextArgument makes sure that the first argument of snippet, highlight or bm25 is the column
// that has a full-text table's name. SQLite would take any other column's value for the number of a
// cursor, which could be another table's.
func (p *Policy) checkFullTextArgument(text sqltext.Text, name string) error {
	table := p.byName[name]
	isTable := table != nil && isFullText(table) && !text.FullTextUses(name).HasOtherUse
	isColumn := text.MentionsAny(func(other string) bool {
		return p.byName[other] != nil && sqltext.HasName(p.byName[other].Columns, name)
	})
	if !isTable || isColumn {
		return refuse.New(sinksafe.CodeUnsupported, "give snippet, highlight and bm25 the name of the full-text table, and use that name for nothing else")
	}
	return nil
}

// confine returns the edits for one table that has hidden columns.
func (p *Policy) confine(text sqltext.Text, table *allowlist.Table) ([]sqltext.Edit, error) {
	uses := text.FullTextUses(sqltext.Fold(table.Name))
	matched, areLiterals := text.MatchedTexts()
	switch {
	case uses.HasOtherUse || uses.HasOpenArgument || !areLiterals:
		return nil, refuse.New(sinksafe.CodeUnsupported,
			"search this table as in %s MATCH 'words', with the words in one string and each column's number written out", table.Name)
	case len(uses.Weights) > 0 && indexesHidden(table):
		return nil, refuseRanking()
	}
	if err := p.checkSearches(uses, matched, table); err != nil {
		return nil, err
	}

	var edits []sqltext.Edit
	filter := "{" + strings.Join(dialect.Map(table.Columns, dialect.Quote), " ") + "} : "
	for _, search := range uses.Searches {
		edits = append(edits, search.Replace(sqltext.QuoteText(filter+"("+search.Value+")")))
	}
	positions := visiblePositions(table)
	for _, number := range uses.Shown {
		position, err := realPosition(number.Value, positions)
		if err != nil {
			return nil, err
		}
		edits = append(edits, number.Replace(strconv.Itoa(position)))
	}
	for _, weights := range uses.Weights {
		edits = append(edits, zeroWeights(weights, positions)...)
	}
	return edits, nil
}

// checkSearches judges the text of each search of a table, and of one of its columns.
func (p *Policy) checkSearches(uses sqltext.FullTextUses, matched map[string][]string, table *allowlist.Table) error {
	var searches []string
	for _, search := range uses.Searches {
		searches = append(searches, search.Value)
	}
	for _, column := range table.Columns {
		searches = append(searches, matched[sqltext.Fold(column)]...)
	}
	marksCouldTell := len(uses.Shown) > 0 && indexesHidden(table)
	for _, search := range searches {
		if err := p.checkSearch(search, table); err != nil {
			return err
		}
		if marksCouldTell && !sqltext.MarksOnlyMatches(search) {
			return refuse.New(sinksafe.CodeUnsupported, "with snippet or highlight on this table, a search may have one NEAR or one NOT, and then no OR")
		}
	}
	return nil
}

// checkSearch refuses the text of a search if a filter could not confine it, or if it names a column that is not visible.
func (p *Policy) checkSearch(search string, table *allowlist.Table) error {
	columns, isPaired := sqltext.SearchedColumns(search)
	if !isPaired {
		return dialect.Failed("fts5: the search has a bracket or a double quote with no partner")
	}
	for _, column := range columns {
		if !sqltext.HasName(table.Columns, column) {
			return refuse.New(sinksafe.CodeNotListed, "%v. %s", dialect.NoColumn(column, p.columnsOf(table)), dialect.QuoteSearchWords)
		}
	}
	return nil
}

// visiblePositions returns the place in the real table of each visible column.
func visiblePositions(table *allowlist.Table) []int {
	var positions []int
	for position, name := range table.FullText.Columns {
		if sqltext.HasName(table.Columns, name) {
			positions = append(positions, position)
		}
	}
	return positions
}

// realPosition returns the number that the real table has for a visible column. A negative one has
// snippet choose a column that matches, or else the first, which must then be visible.
func realPosition(number string, positions []int) (int, error) {
	n, err := strconv.Atoi(number)
	switch {
	case err != nil || n >= len(positions):
	case n >= 0:
		return positions[n], nil
	case len(positions) == 1:
		return positions[0], nil
	case positions[0] == 0:
		return -1, nil
	}
	return 0, refuse.New(sinksafe.CodeNotListed, "give snippet and highlight the number of a column, from 0 to %d", len(positions)-1)
}

// zeroWeights returns the edits that give bm25 a weight for each hidden column before one that has its own.
func zeroWeights(weights []sqltext.Literal, positions []int) []sqltext.Edit {
	var edits []sqltext.Edit
	next := 0
	for i, weight := range weights[:min(len(weights), len(positions))] {
		edits = append(edits, weight.Replace(strings.Repeat("0,", positions[i]-next)))
		next = positions[i] + 1
	}
	return edits
}
