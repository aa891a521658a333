package catalog

import (
	"context"
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/pool"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// Pin returns the version of the schema, and keeps the connection's view of the database as it is until
// release. A statement that has not ended holds a read transaction, also within one of the application's.
func Pin(ctx context.Context, conn *pool.Conn) (version int, release func(), err error) {
	rows, err := conn.Query(ctx, "PRAGMA main.schema_version")
	if err != nil {
		return 0, nil, err
	}
	release = func() { _ = rows.Close() } // it has nothing to report once it has given its row
	record, err := pool.Read(rows)
	if err != nil {
		release()
		return 0, nil, err
	}
	return record.Int(0), release, nil
}

// Files returns the file of a connection's main database, and the names of its temporary tables and views.
// It asks for those only if there is a temporary database, since asking would open one.
func Files(conn *pool.Conn) (file string, temporary []string, err error) {
	ctx := context.Background() // these wait for no lock, and a driver takes time to watch a context
	const schema, path = 1, 2   // the columns of database_list
	databases, err := conn.ReadAll(ctx, "PRAGMA database_list")
	if err != nil {
		return "", nil, err
	}
	for _, database := range databases {
		switch database.Text(schema) {
		case sqltext.MainSchema:
			file = database.Text(path)
		case "temp":
			temporary, err = temporaryNames(ctx, conn)
		}
	}
	return file, temporary, err
}

func temporaryNames(ctx context.Context, conn *pool.Conn) ([]string, error) {
	records, err := conn.ReadAll(ctx, "SELECT name FROM temp.sqlite_master WHERE type IN ('table', 'view')")
	names := make([]string, len(records))
	for i, record := range records {
		names[i] = record.Text(0)
	}
	return names, err
}

// oldestMinorVersion of SQLite 3 always has JSON, which guards use, and has MATERIALIZED and function_list.
const oldestMinorVersion = 38

func requireRecentSQLite(ctx context.Context, conn *pool.Conn) error {
	records, err := conn.ReadAll(ctx, "SELECT sqlite_version()")
	if err != nil {
		return err
	}
	for _, record := range records {
		var minor int
		_, err := fmt.Sscanf(record.Text(0), "3.%d", &minor)
		if err != nil || minor < oldestMinorVersion {
			return fmt.Errorf("the driver has SQLite %s, and 3.%d or later is needed", record.Text(0), oldestMinorVersion)
		}
	}
	return nil
}
