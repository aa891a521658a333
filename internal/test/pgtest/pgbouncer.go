package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

const poolerPort = 6432 // only the name of its socket

// poolerSettings make all clients take turns on one connection to the server.
const poolerSettings = `[databases]
%[1]s = host='%[2]s' port=%[3]d user='%[4]s' %[5]s

[pgbouncer]
unix_socket_dir = %[6]s
listen_port = %[7]d
auth_type = any
pool_mode = transaction
default_pool_size = 1
`

// PgBouncer starts a pooler in transaction mode, which listens only on a socket in a private
// directory. It returns how to connect through it as the user of server.
func PgBouncer(t testing.TB, server *pgx.ConnConfig) *pgx.ConnConfig {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer") // Debian's, which is not on a user's path
	}
	if err != nil {
		testenv.Missing(t, "no PgBouncer: install it")
	}
	dir, err := serverDirectory()
	if err != nil {
		testenv.Missing(t, "no PgBouncer: %v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })

	password := ""
	if server.Password != "" {
		password = "password='" + server.Password + "'"
	}
	settings := fmt.Sprintf(poolerSettings, server.Database, server.Host, server.Port, server.User, password, dir, poolerPort)
	file := filepath.Join(dir, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(file, []byte(settings), 0o644)) //nolint:gosec // the directory is private, and the pooler may run as another user

	cmd := exec.Command(program, file) //nolint:gosec // PgBouncer itself
	dropRoot(cmd)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	require.Eventually(t, func() bool {
		conn, err := net.Dial("unix", filepath.Join(dir, fmt.Sprintf(".s.PGSQL.%d", poolerPort)))
		return err == nil && conn.Close() == nil
	}, time.Minute, 10*time.Millisecond, "PgBouncer did not start")

	pooled := server.Copy()
	pooled.Host = dir
	pooled.Port = poolerPort
	pooled.TLSConfig = nil
	pooled.Fallbacks = nil
	return pooled
}
