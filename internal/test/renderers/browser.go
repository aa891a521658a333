package renderers

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

const browserTimeout = 3 * time.Minute

// Browse loads a page on loopback in headless Chromium, and returns its document once
// it has settled.
func Browse(t testing.TB, url string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), browserTimeout)
	defer cancel()
	document, err := chromium(ctx, t, "--virtual-time-budget=10000", "--dump-dom", url)
	require.NoError(t, err)
	return string(document)
}

// chromium runs the browser headless. No name resolves, so only loopback can be reached.
func chromium(ctx context.Context, t testing.TB, more ...string) ([]byte, error) {
	t.Helper()
	browser, err := exec.LookPath(cmp.Or(os.Getenv("SINKSAFE_CHROMIUM"), "chromium"))
	if err != nil {
		testenv.Missing(t, "Chromium is absent; install it, or set SINKSAFE_CHROMIUM")
	}
	profile, err := os.MkdirTemp("", "chromium")
	require.NoError(t, err)
	defer os.RemoveAll(profile) // which can fail while its helpers are still ending
	args := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--user-data-dir=" + profile,
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 { // it does not start as root otherwise
		args = append(args, "--no-sandbox")
	}
	return exec.CommandContext(ctx, browser, append(args, more...)...).Output() //nolint:gosec // the developer's own browser
}
