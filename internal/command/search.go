package command

import "slices"

// grep and rg never recurse. Their plans find the files, and this file hands those over.

// maxFilesBytes bounds the file names of one run, and leaves room for its other arguments.
const maxFilesBytes = maxArgsBytes / 2

// searchCommand returns a search's arguments up to its files, without the options that its plan
// carries out, and the operands that say where to search.
func searchCommand(in invocation, planned []string) (command []string, tops []operand) {
	command = append(in.headAndOptions(planned...), endOfOptions)
	startsWithPattern := len(in.operands) > 0 && in.operands[0].kind == Text
	if startsWithPattern {
		return append(command, in.operands[0].text), in.operands[1:]
	}
	return command, in.operands
}

// withSearchDefaults does what the program would if it recursed itself: it searches the working
// directory if no other is named, and prints the name of each file unless it was given just one.
func withSearchDefaults(in invocation, command []string, tops []operand) ([]string, []operand) {
	if len(tops) == 0 {
		tops = []operand{{path: in.dir.physical}} // with no text, since no ./ is then printed
	}
	printsFileNames := len(tops) > 1 || tops[0].path.IsDir()
	if printsFileNames { // a run may have only one file. -H goes first, so that the model's options override it.
		command = slices.Insert(command, len(in.head), "-H")
	}
	return command, tops
}

// inBatches returns runs of a command that take all the files between them, as xargs would.
func inBatches(command, files []string) [][]string {
	var runs [][]string
	for len(files) > 0 {
		count := batchLength(files)
		runs = append(runs, slices.Concat(command, files[:count]))
		files = files[count:]
	}
	return runs
}

// batchLength returns how many of the files go in one run: the first, and as many more as fit.
func batchLength(files []string) int {
	size := 0
	for i := 1; i < len(files); i++ {
		size += sizeOfArg(files[i])
		if size > maxFilesBytes {
			return i
		}
	}
	return len(files)
}

// asFileName keeps a program from taking a file called - for its input.
func asFileName(name string) string {
	if name == standardInput {
		return "./" + name
	}
	return name
}
