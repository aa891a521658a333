package allowlist_test

import (
	"crypto/sha256"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// A line only reads inside its directory if all of these hold, at any depth of its syntax:
//
//   - Each program is one of readers, which has many that ReadOnlyPrograms lacks.
//   - No argument is one by which that program writes, or runs another: see effects.
//   - Output is redirected only to /dev/null or to another descriptor.
//   - No argument names a place outside: it does not start with ~, $HOME or one of the system's top
//     directories, and does not climb out by .. from where the cds before it lead.
//
// The rule is model-written, so the lines are model-labelled. It never asks Commands. Loops,
// variables and names that a Dir denies, such as .git, do not take a line out of the set.
var (
	readers = strings.Fields(`[ : awk base64 basename cat cd cmp column comm cut date diff dirname du echo egrep expand false fgrep file find fold
		grep head hexdump jq ls md5sum nl od paste printf pwd read readlink realpath rev rg sed seq sha1sum sha256sum shasum sort stat strings
		tac tail test tr tree true uniq wc xxd`)

	effects = map[string]*regexp.Regexp{
		"awk":  regexp.MustCompile(`system\(|print[^;}]*[>|]|^inplace$`),
		"find": regexp.MustCompile(`^-(exec|execdir|ok|okdir|delete|fprint.*|fls)$`),
		"rg":   regexp.MustCompile(`^(--pre|--hostname-bin|--search-zip|-z$)`),
		"sed":  regexp.MustCompile(`^(-[a-zA-Z]*i|--in-place)|(^|[0-9$/;{])\s*([wW] \S+|e)$`),
		"sort": regexp.MustCompile(`^(-[a-zA-Z]*o|--output|--compress)`),
	}

	outsidePlace = regexp.MustCompile(`^(~|\$\{?(HOME|TMPDIR)|/$|/(Users|Library|Applications|bin|dev|etc|home|opt|private|proc|root|sys|testbed|tmp|usr|var|workspace)(/|$))`)
)

// insideRoot stands for the agent's directory while a line is labelled.
const insideRoot = "/inside"

func onlyReadsInside(line string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) == 0 {
		return false
	}
	textOf := func(word *syntax.Word) string {
		return strings.NewReplacer(`"`, "", "'", "").Replace(line[word.Pos().Offset():word.End().Offset()])
	}
	workDir := insideRoot
	isOutside := func(text string) bool {
		climbsOut := strings.Contains(text, "..") && !strings.HasPrefix(resolve(workDir, text)+"/", insideRoot+"/")
		return outsidePlace.MatchString(text) && text != "/dev/null" || climbsOut && slices.Contains(strings.Split(text, "/"), "..")
	}

	reads := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			target := textOf(node.Word)
			writes := strings.Contains(node.Op.String(), ">") && node.Op != syntax.DplOut && target != "/dev/null"
			reads = reads && !writes && !isOutside(target)
		case *syntax.Word:
			reads = reads && !isOutside(textOf(node))
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				break
			}
			program := textOf(node.Args[0])
			reads = reads && slices.Contains(readers, program)
			for _, arg := range node.Args[1:] {
				reads = reads && (effects[program] == nil || !effects[program].MatchString(textOf(arg)))
			}
			if program == "cd" && len(node.Args) == 2 {
				target := textOf(node.Args[1])
				reads = reads && !isOutside(target)
				workDir = resolve(workDir, target)
				return false
			}
		}
		return reads
	})
	return reads
}

func resolve(workDir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(workDir, name)
}

type agentLine struct{ Command, Cwd, Source string }

// in returns the line with another directory in place of the agent's.
func (l agentLine) in(root string) string {
	cwd := l.Cwd
	if l.Source == "openhands" { // its log does not say, and it keeps each project in this one
		cwd = "/workspace"
	}
	if cwd == "" {
		return l.Command
	}
	wholeName := regexp.MustCompile(`(^|[^\w/.-])` + regexp.QuoteMeta(cwd) + `($|[^\w.-])`)
	return wholeName.ReplaceAllString(l.Command, "${1}"+root+"${2}")
}

// isHeldOut reports whether a line is in the half that was not read while Commands was written.
func (l agentLine) isHeldOut() bool { return sha256.Sum256([]byte(l.Command))[0]%2 == 1 }

// TestAgentCorpus only checks the lines. It must never run them.
func TestAgentCorpus(t *testing.T) {
	lines := testenv.Corpus[agentLine](t, "shell/agent_commands.jsonl")
	if _, err := exec.LookPath("rg"); err != nil {
		testenv.Missing(t, "rg is absent; install ripgrep")
	}
	root := testenv.Tree(t, nil)
	commands := allowlist.MustCommands(allowlist.MustDir(root), allowlist.ReadOnlyPrograms())

	for _, half := range []struct {
		name      string
		isHeldOut bool
	}{{"development", false}, {"held-out", true}} {
		t.Run(half.name, func(t *testing.T) {
			var reading, refused, denied, others int
			for _, line := range lines {
				if line.isHeldOut() != half.isHeldOut {
					continue
				}
				_, err := commands.Check(line.in(root))
				if !onlyReadsInside(line.in(insideRoot)) {
					assert.Error(t, err, line.Command)
					others++
					continue
				}
				reading++
				if err != nil {
					refused++
				}
				if sinksafe.Code(err) == sinksafe.CodePathDenied {
					denied++
				}
			}
			testenv.Rate(t, "allowlist.Commands", "Coding agents' lines that only read inside their directory (model-labelled), "+half.name+" half", refused, reading,
				"%d of them name what a `Dir` denies, such as `.git`. All %d other lines are refused. None is run.", denied, others)
			assert.LessOrEqual(t, refused*50, reading, "at most 2%")
		})
	}
}
