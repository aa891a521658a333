package dialect

// A Product is a kind of database, named as a model knows it.
type Product string

// The products that have a dialect.
const (
	Postgres Product = "PostgreSQL"
	MySQL    Product = "MySQL"
	MariaDB  Product = "MariaDB" // whose dialect is that of MySQL
	SQLite   Product = "SQLite"
)
