//go:build !race

package whole

import (
	"errors"
	"maps"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/manual"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// capMemory has the process die if it grows by more than 1 GiB. The race detector needs more.
func capMemory(t *testing.T) {
	cores := runtime.GOMAXPROCS(2) // each thread's stack counts
	kilobytes := regexp.MustCompile(`VmData:\s*(\d+)`).FindSubmatch(must.Get(os.ReadFile("/proc/self/status")))[1]
	mapped := must.Get(strconv.ParseUint(string(kilobytes), 10, 64)) << 10
	var old unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_DATA, &old))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: min(mapped+1<<30, old.Max), Max: old.Max}))
	oldGoal := debug.SetMemoryLimit(512 << 20)
	t.Cleanup(func() {
		runtime.GOMAXPROCS(cores)
		debug.SetMemoryLimit(oldGoal)
		assert.NoError(t, unix.Setrlimit(unix.RLIMIT_DATA, &old))
	})
}

// A probe uses a guard with an input of size n. Where passing the limit is no Rejection, it
// returns errOver for what the manual says happens.
type probe func(t *testing.T, n int) error

// fullSizeRounds is the SINKSAFE_ROUNDS from which every limit is tried at its own size.
const fullSizeRounds = 30

var errOver = errors.New("over the limit")

func overIf(happened bool, err error) error {
	if happened {
		return errOver
	}
	return err
}

// pad returns n bytes.
func pad(before, unit, after string, n int) string {
	n -= len(before) + len(after)
	return before + strings.Repeat(unit, n/len(unit)+1)[:n] + after
}

func nest(open, inner, shut string, n int) string {
	return strings.Repeat(open, n) + inner + strings.Repeat(shut, n)
}

var (
	amount = regexp.MustCompile(`\A(About )?([\d,]+) ?(\w*)\z`)
	units  = map[string]int{"": 1, "bytes": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "seconds": 1, "minutes": 60}
)

// readLimit returns a size that must pass and one that must not. Time is in seconds.
func readLimit(t *testing.T, cell string) (within, over int) {
	m := amount.FindStringSubmatch(cell)
	require.True(t, m != nil && units[m[3]] > 0, "%q is no amount", cell)
	n := must.Get(strconv.Atoi(strings.ReplaceAll(m[2], ",", ""))) * units[m[3]]
	if m[1] != "" {
		return n - n/10, n + n/10
	}
	return n, n + 1
}

func TestEachLimitInTheManual(t *testing.T) {
	groups := []map[string]probe{
		documentProbes(), schemaProbes(), fileProbes(), httpProbes(), sqlProbes(), programProbes(), answerProbes(), gateProbes(),
		toolkitProbes(), workspaceSizeProbes(), workspaceCountProbes(), proxyProbes(), gatewayProbes(t), timeProbes(),
	}
	capMemory(t)
	probes := map[string]probe{}
	for _, group := range groups {
		maps.Copy(probes, group)
	}
	for _, row := range manual.Rows("docs/limits.md") {
		what, _, _ := strings.Cut(row[0], ", ")
		try := probes[what]
		delete(probes, what)
		t.Run(what, func(t *testing.T) {
			require.NotNil(t, try, "the row has no probe")
			within, over := readLimit(t, row[1])
			require.NoError(t, try(t, within))
			for _, n := range []int{over, 10 * within} {
				if err := try(t, n); !errors.Is(err, errOver) {
					require.Contains(t, []string{sinksafe.CodeTooLarge, sinksafe.CodeTooDeep}, sinksafe.Code(err), "at %d: %v", n, err)
					assert.Less(t, len(err.Error()), 2048)
				}
			}
		})
	}
	assert.Empty(t, slices.Collect(maps.Keys(probes)), "these have no row")
}

// The tests of package sink show that the jail enforces what it is given.
func TestTheJailsDefaultsInTheManual(t *testing.T) {
	jail, err := sandbox.NewJail()
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	spec := access.Read(jail)
	want := map[string]int{"Processor time": int(spec.CPU / time.Second), "Memory": int(spec.Memory), "Scratch space": int(spec.Scratch), "Processes and threads": spec.Processes}
	stated := map[string]int{}
	for _, row := range manual.Rows("docs/jail.md") {
		if _, ok := want[row[0]]; ok {
			first, _, _ := strings.Cut(row[1], ", ")
			stated[row[0]], _ = readLimit(t, first)
		}
	}
	assert.Equal(t, want, stated)
}
