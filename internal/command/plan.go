package command

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	// maxArgsBytes is half of what Linux allows a program's arguments by default.
	maxArgsBytes = 1 << 20

	// argOverhead is what the system counts beside an argument's text: a NUL and a pointer.
	argOverhead = 1 + 8
)

func sizeOfArg(arg string) int { return len(arg) + argOverhead }

func sizeOfArgs(args []string) int {
	size := 0
	for _, arg := range args {
		size += sizeOfArg(arg)
	}
	return size
}

func tooManyNames() error {
	return refuse.New(sinksafe.CodeTooLarge, "the command covers too many names; choose a smaller folder or a narrower glob")
}

// planStage plans any command but cd. Those that bash answers from its own state start no program.
func planStage(disk *scanner, in invocation) (Stage, error) {
	switch in.program.special {
	case True:
		return Stage{Builtin: &Result{}}, nil
	case False:
		return Stage{Builtin: &Result{ExitCode: 1}}, nil
	case Pwd:
		return Stage{Builtin: pwdResult(in)}, nil
	}
	runs, err := plan(disk, in)
	if err != nil {
		return Stage{}, err
	}
	for _, args := range runs {
		if sizeOfArgs(args) > maxArgsBytes {
			return Stage{}, tooManyNames()
		}
	}
	if in.dir.isTop() {
		return Stage{Runs: runs}, nil
	}
	return Stage{Runs: runs, Dir: in.dir.physical.Target()}, nil
}

// plan returns the runs that carry out an invocation, each a program with its arguments.
func plan(disk *scanner, in invocation) ([][]string, error) {
	switch in.program.special {
	case Du:
		return planDu(disk, in)
	case Find:
		return planFind(disk, in)
	case Grep:
		return planGrep(disk, in)
	case Ls:
		return planLs(disk, in)
	case Rg:
		return planRg(disk, in)
	default:
		return planOrdinary(disk, in)
	}
}

// planOrdinary returns one run, with the extra options after the model's own. If there are Tree
// operands and they hold no file, it returns none: the program might search the working directory.
func planOrdinary(disk *scanner, in invocation, extraOptions ...string) ([][]string, error) {
	args := append(in.headAndOptions(), extraOptions...)
	hasTrees := false
	treeFiles := 0
	for i, o := range in.operands {
		if i == in.endOfOptionsAt {
			args = append(args, endOfOptions)
		}
		if o.kind != Tree {
			args = append(args, o.text)
			continue
		}
		files, err := filesInTree(disk, o)
		if err != nil {
			return nil, err
		}
		args = append(args, files...)
		hasTrees = true
		treeFiles += len(files)
	}
	if hasTrees && treeFiles == 0 {
		return nil, nil
	}
	return [][]string{args}, nil
}

// filesInTree returns the accepted regular files below a directory, without following symlinks.
// Any other operand stands for itself.
func filesInTree(disk *scanner, top operand) ([]string, error) {
	if !top.path.IsDir() {
		return []string{top.text}, nil
	}
	way := route{
		passesOver: passOverNothing,
		enters:     func(entry checkedEntry, _ *walkedDirectory) bool { return entry.IsDir() },
	}
	var files []string
	err := disk.walk(top, way, func(entry checkedEntry) {
		if entry.refusal == nil && entry.Type().IsRegular() {
			files = append(files, entry.FullName())
		}
	})
	return files, err
}
