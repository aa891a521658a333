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
	paths, err := listBelow(disk, startingPoints, maxDepth, findFilter(in))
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
	slices.Sort(paths.hidden)
	args = append(args, findPruning(paths.hidden, "")...)
	args = append(args, "-o")
	if len(expression) > 0 {
		args = slices.Concat(args, []string{"("}, expression, []string{")"})
	}
	if !in.has(findActions...) { // find's own -print would apply to the pruned paths too
		args = append(args, "-print")
	}
	return [][]string{args}, nil
}

// findPruning returns an expression that holds for some sorted paths, which all start with
// parent, and prunes them. It names what is below each too, since -depth and -mindepth get past
// a prune. It keeps to POSIX, which has no -true or -false.
//
// find would try every path on every file, so those that share a directory go behind a test for
// that. Each such group has its own -prune, or GNU's find would move the test behind it.
func findPruning(paths []string, parent string) []string {
	args := []string{"("}
	for len(paths) > 0 {
		group := firstInOneSubdirectory(paths, parent)
		paths = paths[len(group):]
		if len(group) == 1 {
			pattern := patternQuoter.Replace(group[0])
			args = append(args, "-path", pattern, "-o", "-path", pattern+"/*")
		} else {
			directory := commonDirectory(group[0], group[len(group)-1])
			args = append(args, "-path", patternQuoter.Replace(directory)+"*")
			args = append(args, findPruning(group, directory)...)
		}
		if len(paths) > 0 {
			args = append(args, "-o")
		}
	}
	args = append(args, ")")
	// With -depth, some finds take -prune as false. Every path matches *.
	return append(args, "(", "-prune", "-o", "-path", "*", ")")
}

// firstInOneSubdirectory returns the first path, with those after it that are below the same
// subdirectory of parent.
func firstInOneSubdirectory(paths []string, parent string) []string {
	name, _, isBelow := strings.Cut(paths[0][len(parent):], "/")
	subdirectory := parent + name + "/"
	count := 1
	for isBelow && count < len(paths) && strings.HasPrefix(paths[count], subdirectory) {
		count++
	}
	return paths[:count]
}

// commonDirectory returns the longest start of both paths that ends in a slash.
func commonDirectory(a, b string) string {
	end := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			end = i + 1
		}
	}
	return a[:end]
}
