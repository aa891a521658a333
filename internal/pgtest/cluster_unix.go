//go:build unix

package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// nobody runs the server for root, as which Postgres does not start.
const nobody = 65534

// startCluster starts a server that listens only on a socket in a private folder.
func startCluster() (dsn string, err error) {
	bin, err := exec.Command("pg_config", "--bindir").Output()
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "pg")
	if err != nil {
		return "", err
	}
	data := filepath.Join(dir, "data")
	run := func(program string, args ...string) error {
		cmd := exec.Command(filepath.Join(strings.TrimSpace(string(bin)), program), append(args, "-D", data)...) //nolint:gosec // Postgres's own programs
		cmd.Dir = dir
		if os.Geteuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", program, err, out)
		}
		return nil
	}
	stop = func() {
		_ = run("pg_ctl", "stop", "-m", "immediate")
		_ = os.RemoveAll(dir)
	}

	if os.Geteuid() == 0 {
		if err := os.Chown(dir, nobody, nobody); err != nil {
			return "", err
		}
	}
	if err := run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"); err != nil {
		return "", err
	}
	settings := fmt.Sprintf("-k '%s' -c listen_addresses= -c fsync=off -c timezone=UTC -c jit=off", dir)
	return fmt.Sprintf("host='%s' user=postgres", dir), run("pg_ctl", "start", "-w", "-l", filepath.Join(dir, "log"), "-o", settings)
}
