package argv

import (
	"regexp"
	"slices"
	"strings"
)

// An interpreter is a program that runs some of its arguments. Unless an option gives it code,
// its first operand is a script or the text of one. Each list is separated by spaces.
type interpreter struct {
	code   string // options whose value is the code to run, or names it
	loads  string // options whose value names further code
	final  string // those of code after which the arguments are the code's own
	valued string // other options that take a value

	optionsAnywhere bool // options still count after the first operand
	operandsAreData bool // no operand is ever code
}

var interpreters = byName(map[string]interpreter{
	"sh bash dash zsh ksh mksh ash csh tcsh fish": {code: "-c --command", loads: "--rcfile --init-file", valued: "-o +o -O +O"},

	"python pypy ipython py": {code: "-c -m", final: "-c -m", valued: "-W -X"},
	"node nodejs bun":        {code: "-e -p --eval --print", loads: "-r --require --import --loader"},
	"perl":                   {code: "-e -E", valued: "-I"},
	"ruby":                   {code: "-e", loads: "-r", valued: "-I -C"},
	"php":                    {code: "-r -f -B -R -F -E", loads: "-d -c"},
	"lua luajit":             {code: "-e", loads: "-l"},

	"r rscript osascript julia groovy tclsh expect": {code: "-e", optionsAnywhere: true},

	"awk gawk mawk nawk": {code: "-f -e --file --source", valued: "-v -F"},
	"sed gsed":           {code: "-e -f --expression --file", optionsAnywhere: true},

	"psql":          {code: "-c -f --command --file", optionsAnywhere: true, operandsAreData: true},
	"mysql mariadb": {code: "-e --execute --init-command", optionsAnywhere: true, operandsAreData: true},
	"git":           {code: "-c --exec --upload-pack --receive-pack", valued: "-C --git-dir --work-tree", operandsAreData: true},
	"su":            {code: "-c --command", optionsAnywhere: true, operandsAreData: true},
})

const (
	// evaluators join their operands into code, so no slot is safe.
	evaluators = "ssh watch eval cmd powershell pwsh sqlite duckdb parallel"

	// launchers start the program that a later argument names.
	launchers = "env sudo doas nice ionice nohup setsid stdbuf time timeout xargs busybox chroot flock strace npx"

	// launcherValued are the options of launchers that take a value.
	launcherValued = "-u -g -s -C -I -w -e -v --user --signal --name"
)

// launchWords are, by program, the arguments after which it acts as a launcher.
var launchWords = map[string]string{
	"find":    "-exec -execdir -ok -okdir",
	"docker":  "run exec",
	"podman":  "run exec",
	"kubectl": "--",
	"uv":      "run",
	"poetry":  "run",
	"go":      "run",
	"deno":    "run eval",
	"bun":     "run",
	"npm":     "exec run",
}

var (
	// launcherSetting matches what a launcher takes before the program: an option, a variable
	// or a duration.
	launcherSetting = regexp.MustCompile(`^(?:-.*|\w+=.*|[0-9.]+[smhd]?)$`)

	versionAndExtension = regexp.MustCompile(`[0-9.]*(?:\.exe)?$`)
)

func byName(groups map[string]interpreter) map[string]interpreter {
	named := map[string]interpreter{}
	for names, group := range groups {
		for name := range strings.FieldsSeq(names) {
			named[name] = group
		}
	}
	return named
}

// RunsSlot reports whether a well-known program would run a slot of the command as code.
// It is a lint: false does not show that the command is safe.
func RunsSlot(words []Word) bool {
	name := programName(words[0].Text)
	args := words[1:]
	for i, arg := range args {
		if inList(launchWords[name], arg.Text) {
			return launchesSlot(args[i+1:])
		}
	}
	if program, ok := interpreters[name]; ok {
		return program.runsSlot(args)
	}
	if inList(evaluators, name) {
		return CountSlots(args) > 0
	}
	if inList(launchers, name) {
		return launchesSlot(args)
	}
	return false
}

// programName turns /usr/bin/python3.12 into python.
func programName(path string) string {
	lastSeparator := strings.LastIndexAny(path, `/\`)
	base := strings.ToLower(path[lastSeparator+1:])
	return versionAndExtension.ReplaceAllString(base, "")
}

// launchesSlot reports whether a launcher with these arguments would run a slot. Not knowing all
// of the launcher's options, it tries each word as the start of the command.
func launchesSlot(args []Word) bool {
	programIsNamed := false
	for i, arg := range args {
		isOptionValue := i > 0 && inList(launcherValued, args[i-1].Text)
		mayBeProgram := !programIsNamed && !isOptionValue
		if arg.IsSlot && mayBeProgram {
			return true
		}
		if RunsSlot(args[i:]) {
			return true
		}
		if mayBeProgram && !launcherSetting.MatchString(arg.Text) {
			programIsNamed = true
		}
	}
	return false
}

// runsSlot reports whether the interpreter would run a slot among its arguments.
func (in interpreter) runsSlot(args []Word) bool {
	operandIsCode := !in.operandsAreData
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg.IsSlot && operandIsCode:
			return true
		case in.takesCode(arg.Text), inList(in.loads, arg.Text):
			i = skipOptions(args, i+1) // a shell finds the code for -c after any further options
			if i < len(args) && args[i].IsSlot {
				return true
			}
			if inList(in.final, arg.Text) {
				return false
			}
			if in.takesCode(arg.Text) {
				operandIsCode = false
			}
		case inList(in.valued, arg.Text):
			i++ // past its value
		case isOption(arg.Text):
			continue
		case in.optionsAnywhere:
			operandIsCode = false // this operand was the code
		default:
			return false // this operand was the script, and the rest are its own arguments
		}
	}
	return false
}

// takesCode reports whether arg is an option that gives code, or a cluster of short options that
// ends in one, such as -lc.
func (in interpreter) takesCode(arg string) bool {
	if inList(in.code, arg) {
		return true
	}
	isCluster := isOption(arg) && !strings.HasPrefix(arg, "--") && len(arg) > len("-c")
	if !isCluster {
		return false
	}
	lastOption := "-" + arg[len(arg)-1:]
	return inList(in.code, lastOption)
}

// skipOptions returns the first index from start that holds no option.
func skipOptions(args []Word, start int) int {
	i := start
	for i < len(args) && isOption(args[i].Text) {
		i++
	}
	return i
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

func inList(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
