package command

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

var (
	// With none of these in its expression, find adds -print.
	findActions = []string{"-print", "-print0", "-printf", "-ls"}

	// A line may use these operators beside its flags, but not GNU's comma.
	findOperators = []string{"(", ")", "!"}
)

// readFind reads the starting points, and then the expression, whose words become the options.
func (in *invocation) readFind(args []string) error {
	start := slices.IndexFunc(args, startsFindExpression)
	if start < 0 {
		start = len(args)
	}
	err := in.readOperands(args[:start], nil)
	if err != nil {
		return err
	}
	return in.readFindExpression(args[start:])
}

func startsFindExpression(arg string) bool {
	return strings.HasPrefix(arg, "-") || arg == "," || slices.Contains(findOperators, arg)
}

// readFindExpression refuses unbalanced parentheses, by which the expression could get out of
// those that planFind puts around it.
func (in *invocation) readFindExpression(args []string) error {
	open := 0
	for len(args) > 0 {
		name := args[0]
		args = args[1:]
		switch {
		case in.program.takesValue(name):
			rest, err := in.readSeparateValue(name, args)
			if err != nil {
				return err
			}
			args = rest
		case in.program.hasFlag(name), slices.Contains(findOperators, name):
			in.options = append(in.options, flag(name))
		default:
			return refuse.New(sinksafe.CodeNotListed, "find cannot take %s there; give folders, then tests such as -name '*.go', -type, -path, "+
				"-size, -mtime and -maxdepth. It cannot run or delete anything; to search inside files, use grep -r --include", refuse.Quote(name))
		}

		switch name {
		case "(":
			open++
		case ")":
			open--
		}
		if open < 0 {
			break
		}
	}
	if open != 0 {
		return refuse.New(sinksafe.CodeSyntax, "the parentheses of find do not match")
	}
	return nil
}

// planFind puts a test that prunes the hidden paths in front of the model's expression:
//
//	find STARTS ( HIDDEN ) ( PRUNE ) -o ( EXPRESSION ) -print
func planFind(disk *scanner, in invocation) ([][]string, error) {
	maxDepth := unlimitedDepth
	var expression []string
	for _, o := range in.options {
		expression = append(expression, o.args...)
		if o.is("-maxdepth") {
			maxDepth, _ = strconv.Atoi(o.value) // its rule takes only digits
		}
	}
	startingPoints := in.startingPoints()
	paths, err := listBelow(disk, startingPoints, maxDepth)
	if err != nil {
		return nil, err
	}

	args := slices.Clone(in.head)
	for _, top := range startingPoints {
		args = append(args, top.text)
	}
	if len(paths.hidden) == 0 {
		args = append(args, expression...)
		return [][]string{args}, nil
	}
	args = append(args, findPruning(paths.hidden)...)
	if len(expression) > 0 {
		args = slices.Concat(args, []string{"("}, expression, []string{")"})
	}
	if !in.has(findActions...) { // find's own -print would apply to the pruned paths too
		args = append(args, "-print")
	}
	return [][]string{args}, nil
}

// findPruning returns the start of an expression, up to an -o, that prunes the paths. It names
// what is below each too, since -depth and -mindepth get past a prune. It keeps to POSIX, which
// has no -true or -false.
func findPruning(paths []string) []string {
	args := []string{"("}
	for i, path := range paths {
		if i > 0 {
			args = append(args, "-o")
		}
		pattern := patternQuoter.Replace(path)
		args = append(args, "-path", pattern, "-o", "-path", pattern+"/*")
	}
	args = append(args, ")")
	// With -depth, some finds take -prune as false. Every path matches *.
	return append(args, "(", "-prune", "-o", "-path", "*", ")", "-o")
}
