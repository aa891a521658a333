package allowlist

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const findActions = "-print -print0 -printf -ls"

// findProgram has nothing that follows a link, and no comma operator.
func findProgram() Program {
	return Program{
		Name: "find", Rest: PathArg(), read: readFind, plan: planFind, probe: command.FindPrunes,
		Flags: `-a -and -daystart -depth -empty -executable -false -ls -mount -nogroup -not -nouser -o -or -print -print0 -prune -quit
			-readable -true -writable -xdev`,
		Options: map[string]Arg{
			`-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -type -size -perm -user -group -uid -gid
				-links -inum -atime -ctime -mtime -amin -cmin -mmin -newerat -newerct -newermt -printf`: TextArg(),
			"-maxdepth -mindepth":              matching(`[0-9]{1,9}`, "a number"),
			"-anewer -cnewer -newer -samefile": PathArg(),
		},
	}
}

// readFind reads the folders to start from, and then the expression.
func readFind(in *invocation, args []string) error {
	n := slices.IndexFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") || slices.Contains([]string{"(", ")", "!", ","}, arg)
	})
	if n < 0 {
		n = len(args)
	}
	err, open := in.readOperands(args[:n], nil), 0
	for args = args[n:]; len(args) > 0 && err == nil && open >= 0; {
		name := args[0]
		_, valued := in.program.options[name]
		switch args = args[1:]; {
		case valued:
			args, err = in.readValue(name, "", "", false, args)
		case name == "(", name == ")", name == "!", slices.Contains(in.program.flags, name):
			open += strings.Count(name, "(") - strings.Count(name, ")")
			in.options = append(in.options, option{name: name, args: []string{name}})
		default:
			err = refuse.New(sinksafe.CodeNotListed, "find cannot take %s there; give folders, then tests such as -name '*.go', -type, -path, "+
				"-size, -mtime and -maxdepth. It cannot run or delete anything; to search inside files, use grep -r --include", refuse.Quote(name))
		}
	}
	if err == nil && open != 0 {
		return refuse.New(sinksafe.CodeSyntax, "the parentheses of find do not match")
	}
	return err
}

// planFind puts a test in front that prunes what is hidden.
func planFind(in *invocation, l *lister) ([][]string, error) {
	depth := math.MaxInt
	var expression []string
	for _, o := range in.options {
		expression = append(expression, o.args...)
		if o.name == "-maxdepth" {
			depth, _ = strconv.Atoi(o.value) // its rule takes only digits
		}
	}
	hidden, _, err := in.namesBelow(l, depth)
	if err != nil {
		return nil, err
	}

	args := slices.Clone(in.head)
	for _, top := range in.tops() {
		args = append(args, top.text)
	}
	if len(hidden) == 0 {
		return [][]string{append(args, expression...)}, nil
	}
	args = append(args, command.FindWithout(hidden)...)
	if len(expression) > 0 {
		args = slices.Concat(args, []string{"("}, expression, []string{")"})
	}
	if !in.has(findActions) {
		args = append(args, "-print")
	}
	return [][]string{args}, nil
}
