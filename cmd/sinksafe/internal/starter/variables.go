package starter

import (
	"fmt"
	"net/url"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/clientfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/screen"
)

// This file keeps secrets out of the gateway's file. They stay in the client's, which passes them
// to the gateway as variables.

// inheritedVariables returns those, besides PATH, that clients give every server, if they are set.
func inheritedVariables() []string {
	names := []string{"HOME"}
	if runtime.GOOS == "windows" {
		names = []string{"APPDATA", "LOCALAPPDATA", "TEMP", "USERPROFILE"}
	}
	return slices.DeleteFunc(names, func(name string) bool { return os.Getenv(name) == "" })
}

// value returns a text as the file has it. What the client fills in, as in ${env:KEY}, is left to it too.
func (d *Draft) value(variable, text string, isSecret bool) string {
	if !isSecret && !isReference(text) {
		return quote(text)
	}
	return quote("${" + d.keep(variable, clientfile.Scalar(text)) + "}")
}

func isReference(text string) bool { return strings.Contains(text, "${") }

var notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)

// keep puts a value under a new variable with about that name, and returns the name.
func (d *Draft) keep(wanted string, value clientfile.Scalar) string {
	stem := notInVariable.ReplaceAllString(strings.ToUpper(wanted), "_")
	name := stem
	for n := 2; d.has(name); n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	d.Variables[name] = value
	return name
}

func (d *Draft) has(variable string) bool {
	_, isTaken := d.Variables[variable]
	return isTaken
}

// variable returns an item of a server's env. The variable keeps its name in the gateway's
// environment, unless that would change what the gateway or another server gets.
func (d *Draft) variable(server, name string, value clientfile.Scalar) string {
	isTaken := d.has(name) && d.Variables[name] != value
	if isTaken || affectsGateway.MatchString(name) || !settings.IsVariableName(name) {
		return fmt.Sprintf("{%s: %s}", quote(name), quote("${"+d.keep(server+"_"+name, value)+"}"))
	}
	d.Variables[name] = value
	return quote(name)
}

var affectsGateway = regexp.MustCompile(`(?i)^(PATH|HOME|USERPROFILE|(LOCAL)?APPDATA|TE?MP(DIR)?|\w*_PROXY|SSL_CERT_\w+|(DY)?LD_\w+|XDG_\w+|GO(DEBUG|GC|MAXPROCS))$`)

var secretOption = regexp.MustCompile(`(?i)^-.*(key|token|secret|password|passwd|auth|header)s?(=|$)`)

// secretWords reports, for each word of a command, whether it may hold a secret.
func secretWords(command []string) []bool {
	isSecret := make([]bool, len(command))
	for i, word := range command {
		hasValue := strings.Contains(word, "=")
		isOption := secretOption.MatchString(word)
		isSecret[i] = isSecret[i] || mayHoldSecret(word) || isOption && hasValue
		if isOption && !hasValue && i+1 < len(command) {
			isSecret[i+1] = true
		}
	}
	return isSecret
}

// mayHoldSecret errs toward yes, which only costs a variable.
func mayHoldSecret(text string) bool {
	parsed, err := url.Parse(text)
	isURL := err == nil && parsed.Host != ""
	if isURL && (parsed.User != nil || parsed.RawQuery != "") {
		return true
	}
	var opts []screen.Option
	if isURL { // some services put a key in the path
		opts = append(opts, screen.WithPattern("long_part", `/[\w=-]{20,}`, screen.Flag))
	}
	findings, err := screen.MustRedactor(opts...).Find(text)
	return err != nil || len(findings) > 0
}

var clientReference = regexp.MustCompile(`\$\{(?:env:)?(\w+)(?::-([^}]*))?\}`)

// Export sets the draft's variables in this process as the client would, as far as can be known,
// so that the servers can be started here. dir stands for the client's project.
func (d *Draft) Export(dir string) error {
	home, _ := os.UserHomeDir() // without one, the server fails, and says why
	ofEditors := map[string]string{"workspaceFolder": dir, "userHome": home}
	fill := func(reference string) string {
		parts := clientReference.FindStringSubmatch(reference)
		if value, isKnown := ofEditors[parts[1]]; isKnown {
			return value
		}
		if value, isSet := os.LookupEnv(parts[1]); isSet {
			return value
		}
		if strings.Contains(reference, ":-") {
			return parts[2]
		}
		return reference // which the server may fill in itself
	}

	filled := map[string]string{}
	for name, value := range d.Variables {
		filled[name] = clientReference.ReplaceAllStringFunc(string(value), fill)
	}
	for name, value := range filled {
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("the variable %s: %w", name, err)
		}
	}
	return nil
}
