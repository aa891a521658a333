package gitrepo

import (
	"bufio"
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxNewCommits is how long a patch series may be.
const maxNewCommits = 1000

var (
	objectID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	identity = regexp.MustCompile(`^(.*?) ?<(.*)> (-?\d+) ([-+]\d{4})$`)
)

// A Jailed runs git in the jail, in the copy, and returns its output. The repository's config is
// the agent's, so that output is too. The input and the arguments have no quote in them.
type Jailed func(input string, args ...string) ([]byte, error)

// A Commit is one that the agent has made. All of it is the agent's text.
type Commit struct {
	Name, Email string // of the author
	Date        time.Time
	Message     string
	Deltas      []Delta // from its first parent
}

// NewCommits returns the line of first parents that leads to HEAD and that base lacks, oldest first.
func NewCommits(run Jailed, base string) ([]Commit, error) {
	args := []string{"rev-list", "--reverse", "--first-parent", "--parents", "--ignore-missing", "--max-count=" + strconv.Itoa(maxNewCommits+1), "HEAD"}
	if base != "" {
		args = append(args, "^"+base)
	}
	output, err := run("", append(args, "--")...)
	if err != nil {
		return nil, err
	}
	var ids, pairs []string
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		pair := fields[:min(len(fields), 2)]
		if len(pair) == 0 || !areIDs(pair) {
			return nil, errMalformed
		}
		ids = append(ids, pair[0])
		pairs = append(pairs, strings.Join(pair, " "))
	}
	if len(ids) > maxNewCommits {
		return nil, refuse.New(sinksafe.CodeTooLarge, "there are more than %d new commits; squash some", maxNewCommits)
	}
	contents, err := Contents(run, ids)
	if err != nil {
		return nil, err
	}
	output, err = run(asLines(pairs), "diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "--no-abbrev", "--no-renames")
	if err != nil {
		return nil, err
	}
	return parseCommits(ids, contents, records(string(output)))
}

func areIDs(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !objectID.MatchString(text) })
}

func parseCommits(ids []string, contents map[string][]byte, fields []string) ([]Commit, error) {
	var commits []Commit
	for _, id := range ids {
		r := parseRecord(contents[id])
		author := identity.FindStringSubmatch(r.value("author"))
		if len(fields) == 0 || fields[0] != id || author == nil {
			return nil, errMalformed
		}
		deltas, rest, err := parseDeltas(fields[1:])
		if err != nil {
			return nil, err
		}
		fields = rest
		commits = append(commits, Commit{Name: author[1], Email: author[2], Date: dateOf(author[3], author[4]), Message: r.message, Deltas: deltas})
	}
	return commits, nil
}

// dateOf takes what is out of range as the start of 1970, or as UTC.
func dateOf(seconds, zone string) time.Time {
	since, _ := strconv.ParseUint(seconds, 10, 32)
	inZone, _ := time.Parse("-0700", zone)
	return time.Unix(int64(since), 0).In(inZone.Location())
}

// Sizes returns those of some objects, by id.
func Sizes(run Jailed, ids []string) (map[string]int64, error) {
	sizes := map[string]int64{}
	err := eachAnswer(run, "--batch-check", ids, func(id string, answers *bufio.Reader) error {
		header, _ := answers.ReadString('\n') // what is cut short has no size
		size, err := sizeIn(header)
		sizes[id] = size
		return err
	})
	return sizes, err
}

// Contents returns those of some objects, by id.
func Contents(run Jailed, ids []string) (map[string][]byte, error) {
	contents := map[string][]byte{}
	err := eachAnswer(run, "--batch", ids, func(id string, answers *bufio.Reader) error {
		var content bytes.Buffer
		err := readAnswer(answers, &content)
		contents[id] = content.Bytes()
		return err
	})
	return contents, err
}

func eachAnswer(run Jailed, option string, ids []string, read func(id string, answers *bufio.Reader) error) error {
	if !areIDs(ids) {
		return errMalformed
	}
	output, err := run(asLines(ids), "cat-file", option)
	if err != nil {
		return err
	}
	answers := bufio.NewReader(bytes.NewReader(output))
	for _, id := range ids {
		err = read(id, answers)
		if err != nil {
			return fmt.Errorf("object %s: %w", id, err)
		}
	}
	return nil
}
