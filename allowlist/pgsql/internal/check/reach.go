package check

import (
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
)

// A Reach is how a query could use a column that one of its tables has gained since the policy was made.
type Reach struct {
	// AnyName is whether it uses columns that it does not name: by a star, a whole row, a NATURAL
	// join or a list of aliases.
	AnyName bool
	// Names are those that mean something further out, such as an outer query's column. A new
	// column of that name would come first.
	Names []string
}

// useAll checks a use of all the columns, as by a whole row, and returns them.
func (c *checker) useAll(columns []scope.Column) []scope.Column {
	c.reach.AnyName = true
	return c.UseAll(columns)
}

// noteBareName records a name unless a column at the nearest level has it.
func (c *checker) noteBareName(name string, s *scope.Scope) {
	if c.FindInLevel(name, s) != scope.FoundVisible {
		c.Spend(len(c.reach.Names))
		c.reach.Names = dialect.AppendNew(c.reach.Names, name)
	}
}
