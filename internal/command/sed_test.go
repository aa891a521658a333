package command_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// generatedScript has a w among pieces that may or may not hide it.
func generatedScript(random *rand.Rand) string {
	pieces := []string{"/", "/", "/", "[", "[", "]", "]", "^", `\`, "[:alpha:]", "[.", ".]", ";", ":", "|", "p", "s", " ", "\n", "{", "}", "a", "é", "w f", "/w f", "/;w f"}
	some := func() string {
		var text strings.Builder
		for range random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	frames := []string{"/" + some() + "/p", "/[" + some() + "]" + some() + "/p", "s/" + some() + "/" + some() + "/", "s/[" + some() + "]/" + some() + "/", "s/a/" + some() + "/", "s:[" + some() + "]:" + some() + ":"}
	return frames[random.IntN(len(frames))]
}

// A sed makes the file of a w as it reads the script, so it needs no input, and runs no command.
func TestNoSedFindsAWriteInAnAcceptedScript(t *testing.T) {
	for _, sed := range [][]string{{"sed"}, {"busybox", "sed"}} {
		t.Run(sed[0], func(t *testing.T) {
			if _, err := exec.LookPath(sed[0]); err != nil {
				testenv.Missing(t, "%s is absent; install it", sed[0])
			}
			dir := t.TempDir()
			writes := func(script string) bool {
				cmd := exec.Command(sed[0], append(sed[1:], "-n", "-e", script)...)
				cmd.Dir = dir
				output, _ := cmd.CombinedOutput()
				made, err := os.ReadDir(dir)
				require.NoError(t, err)
				return len(made) > 0 || strings.Contains(string(output), "n't open")
			}
			random := rand.New(rand.NewPCG(1, 1))
			for tried := 0; tried < testenv.Rounds(400); {
				script := generatedScript(random)
				if _, err := command.SedScript().Accept(script); err == nil && strings.Contains(script, "/w") {
					require.False(t, writes(script), "%q", script)
					tried++
				}
			}
			assert.True(t, writes("/a/w f"), "the test can see a write")
		})
	}
}
