package settings

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// reference matches ${NAME}, one that lacks its brace, and $${, which stands for ${.
	reference = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}?`)
	// shellReference matches $NAME, which is not filled in.
	shellReference = regexp.MustCompile(`\$[A-Z_]{2}`)
)

// IsVariableName reports whether the file can name a variable so.
func IsVariableName(name string) bool { return variableName.MatchString(name) }

// A secret is a value of the environment.
type secret struct {
	variable string
	value    string // empty if the environment lacks it
}

// lookUp returns the value of a variable that an entry names. It never puts a value in an error,
// nor a name that may be one.
func (r *reader) lookUp(at *data.Value, variable string) string {
	if !IsVariableName(variable) {
		r.Fail(at, "expected the name of an environment variable, such as API_TOKEN")
		return ""
	}
	value, isSet := os.LookupEnv(variable)
	if !isSet && r.unset == nil {
		r.unset = fmt.Errorf("%s: line %d: the environment variable %s is not set", r.path, at.Line, variable)
	}
	r.taken = append(r.taken, secret{variable, value})
	for _, own := range r.ownSecrets {
		holdsIt := own.value != "" && strings.Contains(value, own.value)
		if holdsIt || strings.EqualFold(own.variable, variable) {
			r.Fail(at, "%s holds a secret of the gateway's own, which serves nothing else; use another", variable)
		}
	}
	return value
}

func (r *reader) takeUnset() error {
	unset := r.unset
	r.unset = nil
	return unset
}

// ownSecret reads the name of a variable, and returns its value, which nothing else may then use.
func (r *reader) ownSecret(v *data.Value) string {
	if v == nil {
		return ""
	}
	variable := r.text(v)
	value := r.lookUp(v, variable)
	if _, isSet := os.LookupEnv(variable); isSet && value == "" {
		r.Fail(v, "the environment variable %s is empty", variable)
	}
	r.ownSecrets = append(r.ownSecrets, secret{variable, value})
	return value
}

// expanded reads a scalar, with each ${NAME} replaced by that variable's value.
func (r *reader) expanded(v *data.Value) string {
	if v == nil {
		return ""
	}
	if v.Bare && shellReference.MatchString(v.Text) {
		r.Fail(v, `a variable is written "${NAME}"; to mean the dollar sign itself, put the value in quotes`)
	}
	return reference.ReplaceAllStringFunc(r.textOrEmpty(v), func(written string) string {
		if written == "$${" {
			return "${"
		}
		variable, isClosed := strings.CutSuffix(written[len("${"):], "}")
		if !isClosed {
			r.Fail(v, "${ has no closing brace; write $${ for these two characters")
		}
		return r.lookUp(v, variable)
	})
}

// environment reads an upstream's variables: names to pass on, and mappings of names to values.
func (r *reader) environment(list *data.Value) []string {
	var variables []string
	isListed := map[string]bool{}
	add := func(at *data.Value, name, value string) {
		if isListed[name] {
			r.Fail(at, "the variable %s is listed twice", name)
		}
		isListed[name] = true
		variables = append(variables, name+"="+value)
	}

	for _, item := range r.ListOrNone(list) {
		if item.Kind != data.Object {
			name := r.text(&item)
			add(&item, name, r.lookUp(&item, name))
			continue
		}
		for _, member := range item.Items {
			r.Check(&member, "the name", typo.InName(member.Key))
			if member.Key == "" || strings.ContainsAny(member.Key, "= ") {
				r.Fail(&member, "%q is not the name of an environment variable", member.Key)
			}
			add(&member, member.Key, r.expanded(&member))
		}
	}
	return variables
}
