package dialect

// A Product is a kind of database, named as a model knows it.
type Product string

// The products that have a dialect.
const (
	Postgres Product = "PostgreSQL"
	MySQL    Product = "MySQL"
	SQLite   Product = "SQLite"
)

// Advise adds to the refusal of a query how to go on.
func (p Product) Advise(_ string, refusal error) error { return refusal }
