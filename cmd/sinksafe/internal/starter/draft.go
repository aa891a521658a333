// Package starter writes a first gateway file from a client's servers. Start at [NewDraft].
package starter

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/clientfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
)

// A Draft is the servers of a new file. No secret is among them.
type Draft struct {
	// Names has the name that each entry has been given, in their order.
	Names []string
	// Variables are what the client must put in the gateway's environment, as its own file spells them.
	Variables map[string]clientfile.Scalar

	servers strings.Builder
}

// NewDraft takes the entries of a client, whose relative paths start in dir.
func NewDraft(entries []clientfile.Entry, dir string) *Draft {
	d := &Draft{Variables: map[string]clientfile.Scalar{}}
	for _, entry := range entries {
		name := d.nameFor(entry.Name)
		d.Names = append(d.Names, name)
		d.line("  - name: %s", quote(name))
		if entry.Command != "" {
			d.addProgram(name, entry, dir)
		} else {
			d.addEndpoint(name, entry)
		}
	}
	return d
}

func (d *Draft) line(format string, args ...any) { fmt.Fprintf(&d.servers, format+"\n", args...) }

// quote returns a string of YAML, which has all the escapes of Go's.
func quote(text string) string { return strconv.Quote(text) }

var notInName = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// nameFor returns a name that the file takes, and that no earlier server has.
func (d *Draft) nameFor(clientName string) string {
	const roomForNumber = 4
	stem := notInName.ReplaceAllString(clientName, "_")
	stem = strings.TrimLeft(stem, "0123456789_-")
	stem = stem[:min(len(stem), settings.MaxNameLength-roomForNumber)]
	stem = cmp.Or(strings.TrimRight(stem, "_"), "server")

	name := stem
	isName := func(other string) bool { return strings.EqualFold(other, name) }
	for n := 2; slices.ContainsFunc(d.Names, isName); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

func (d *Draft) addProgram(name string, entry clientfile.Entry, dir string) {
	var words []string
	command := append([]string{entry.Command}, entry.Args...)
	for i, isSecret := range secretWords(command) {
		words = append(words, d.value(fmt.Sprintf("%s_ARGUMENT_%d", name, i), command[i], isSecret))
	}
	d.line("    command: [%s]", strings.Join(words, ", "))

	if filepath.IsAbs(entry.Cwd) || isReference(entry.Cwd) {
		dir = entry.Cwd
	} else {
		dir = filepath.Join(dir, entry.Cwd)
	}
	d.line("    dir: %s", d.value(name+"_DIR", dir, false))

	var variables []string
	for _, inherited := range inheritedVariables() {
		if _, isGiven := entry.Env[inherited]; !isGiven {
			variables = append(variables, inherited)
		}
	}
	for _, variable := range slices.Sorted(maps.Keys(entry.Env)) {
		variables = append(variables, d.variable(name, variable, entry.Env[variable]))
	}
	d.line("    env: [%s]", strings.Join(variables, ", "))
}

func (d *Draft) addEndpoint(name string, entry clientfile.Entry) {
	d.line("    url: %s", d.value(name+"_URL", entry.URL, mayHoldSecret(entry.URL)))
	if len(entry.Headers) > 0 {
		d.line("    headers:")
	}
	for _, header := range slices.Sorted(maps.Keys(entry.Headers)) {
		d.line("      %s: %s", quote(header), d.value(name+"_"+header, string(entry.Headers[header]), true))
	}
}

// File returns the whole file, with the rules for these tools, which may be none.
func (d *Draft) File(allowed, confirmed []string) []byte {
	var file strings.Builder
	file.WriteString("# The gateway reloads this file when it changes. Try a change with: sinksafe check\n")
	file.WriteString("version: 1\n\nservers:\n")
	file.WriteString(d.servers.String())
	file.WriteString("\n# A tool that no rule names is not offered. Where several rules apply, the strictest wins.\n")
	if len(allowed)+len(confirmed) == 0 {
		file.WriteString("rules: []\n")
	} else {
		file.WriteString("rules:\n" + rule("reading", "allow", allowed) + rule("the-rest", "confirm", confirmed))
	}
	file.WriteString("\nscreen:\n  detectors: {credentials: mask}\n")
	return []byte(file.String())
}

func rule(id, effect string, tools []string) string {
	if len(tools) == 0 {
		return ""
	}
	return fmt.Sprintf("  - id: %s\n    effect: %s\n    tools:\n      - %s\n", id, effect, strings.Join(tools, "\n      - "))
}
