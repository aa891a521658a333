package gateway

import (
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/data"
)

// privateFiles refuses a call of a local upstream in which an argument is the path of one of the
// gateway's own files. A model that could write those would choose its own rules.
//
// An upstream is not confined, so this stops a file server that is given the path, and not a
// shell. The gateway's own tools need none of it, since their directories deny these files.
type privateFiles struct {
	paths []string            // resolved, and in lower case, as some file systems ignore it
	names []string            // the last part of each
	bases map[string][]string // by an upstream's prefix, the directories that a relative path may start in
}

const maxPathBytes = 4096

func newPrivateFiles(file *settings.File) privateFiles {
	p := privateFiles{bases: map[string][]string{}}
	for _, path := range file.Paths.Private {
		for _, spelling := range settings.Spellings(path) {
			p.paths = append(p.paths, strings.ToLower(spelling))
			p.names = append(p.names, strings.ToLower(filepath.Base(spelling)))
		}
	}
	for _, server := range file.Servers {
		if server.Program != nil {
			p.bases[server.Prefix()] = append(directoriesGiven(server.Program), server.Program.Dir)
		}
	}
	return p
}

// directoriesGiven returns those of a program's arguments that are directories.
func directoriesGiven(program *settings.Program) []string {
	var directories []string
	for _, argument := range program.Command[1:] {
		if _, value, isOption := strings.Cut(argument, "="); isOption {
			argument = value
		}
		path := from(program.Dir, argument)
		if info, err := os.Stat(path); argument != "" && err == nil && info.IsDir() {
			directories = append(directories, path)
		}
	}
	return directories
}

func from(directory, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(directory, path)
}

func (p privateFiles) review(req gate.Request) gate.Verdict {
	server, _, _ := strings.Cut(req.Tool, "__")
	bases, isLocal := p.bases[server+"__"]
	if !isLocal || !p.isNamedIn(access.Read(req), bases) {
		return gate.Verdict{}
	}
	return gate.Verdict{Effect: gate.Denied, Rule: "gateway:private", Message: "that file is the gateway's own, and no tool may use it; do not retry"}
}

func (p privateFiles) isNamedIn(v *data.Value, bases []string) bool {
	if v.Kind == data.String {
		return p.isNamedBy(v.Text, bases)
	}
	for i := range v.Items {
		if p.isNamedIn(&v.Items[i], bases) {
			return true
		}
	}
	return false
}

func (p privateFiles) isNamedBy(text string, bases []string) bool {
	if len(text) > maxPathBytes {
		return false
	}
	path := asPath(text)
	lower := strings.ToLower(path)
	hasName := slices.ContainsFunc(p.names, func(name string) bool { return strings.Contains(lower, name) })
	if !hasName { // which spares ordinary calls the system calls below
		return false
	}
	return slices.ContainsFunc(bases, func(base string) bool { return p.has(from(base, path)) })
}

// asPath undoes the spellings that file servers take.
func asPath(text string) string {
	text = strings.Trim(text, " \t\r\n\"'")
	if strings.HasPrefix(text, "file:") {
		if parsed, err := url.Parse(text); err == nil {
			return parsed.Path
		}
	}
	if rest, isInHome := strings.CutPrefix(text, "~/"); isInHome {
		home, _ := os.UserHomeDir() // without one, the rest is taken as relative
		return filepath.Join(home, rest)
	}
	return text
}

func (p privateFiles) has(path string) bool {
	for _, spelling := range settings.Spellings(path) {
		lower := strings.ToLower(spelling)
		if slices.ContainsFunc(p.paths, func(private string) bool { return settings.Contains(private, lower) }) {
			return true
		}
	}
	return false
}

// WarnOfExposure logs each upstream that is given a directory in which the gateway's file lies.
func WarnOfExposure(file *settings.File, logger *slog.Logger) {
	path := settings.Resolved(file.Paths.File)
	holdsFile := func(directory string) bool { return settings.Contains(settings.Resolved(directory), path) }
	for _, server := range file.Servers {
		if server.Program != nil && slices.ContainsFunc(directoriesGiven(server.Program), holdsFile) {
			logger.Warn("an upstream is given a directory that holds the gateway's file; move the file out of its reach", "upstream", server.Name, "file", path)
		}
	}
}
