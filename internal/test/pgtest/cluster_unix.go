//go:build unix

package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// nobody runs the servers for root, as which neither Postgres nor PgBouncer starts.
const nobody = 65534

func dropRoot(cmd *exec.Cmd) {
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}

// serverDirectory makes a private directory for a server's files and socket.
func serverDirectory() (string, error) {
	dir, err := os.MkdirTemp("", "pg")
	if err == nil && os.Geteuid() == 0 {
		err = os.Chown(dir, nobody, nobody)
	}
	return dir, err
}

// startCluster starts the server whose programs are in bin. It listens only on a socket in a private directory.
func startCluster(bin string) (string, error) {
	dir, err := serverDirectory()
	if err != nil {
		return "", err
	}
	data := filepath.Join(dir, "data")
	run := func(program string, args ...string) error {
		path := filepath.Join(bin, program)
		cmd := exec.Command(path, append(args, "-D", data)...) //nolint:gosec // Postgres's own programs
		cmd.Dir = dir
		dropRoot(cmd)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", program, err, out)
		}
		return nil
	}
	stops <- func() {
		_ = run("pg_ctl", "stop", "-m", "immediate")
		_ = os.RemoveAll(dir)
	}

	if err := run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"); err != nil {
		return "", err
	}
	settings := fmt.Sprintf("-k '%s' -c listen_addresses= -c fsync=off -c timezone=UTC -c jit=off", dir)
	if err := run("pg_ctl", "start", "-w", "-l", filepath.Join(dir, "log"), "-o", settings); err != nil {
		return "", err
	}
	return fmt.Sprintf("host='%s' user=postgres", dir), nil
}
