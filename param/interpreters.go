package param

import (
	"regexp"
	"slices"
	"strings"
)

// An interpreter is a program that runs some of its arguments. Unless an option
// gives it code, its first operand is a script or the text of one.
type interpreter struct {
	code   string // options whose value is the code to run, or names it
	loads  string // options whose value names further code
	final  string // those of code after which the arguments are the code's own
	valued string // other options that take a value
	// anywhere means that options still count after the first operand.
	anywhere bool
	// dataFirst means that the operands are never code.
	dataFirst bool
}

var interpreters = byName(map[string]interpreter{
	"sh bash dash zsh ksh mksh ash csh tcsh fish": {code: "-c --command", loads: "--rcfile --init-file", valued: "-o +o -O +O"},

	"python pypy ipython py": {code: "-c -m", final: "-c -m", valued: "-W -X"},
	"node nodejs bun":        {code: "-e -p --eval --print", loads: "-r --require --import --loader"},
	"perl":                   {code: "-e -E", valued: "-I"},
	"ruby":                   {code: "-e", loads: "-r", valued: "-I -C"},
	"php":                    {code: "-r -f -B -R -F -E", loads: "-d -c"},
	"lua luajit":             {code: "-e", loads: "-l"},

	"r rscript osascript julia groovy tclsh expect": {code: "-e", anywhere: true},

	"awk gawk mawk nawk": {code: "-f -e --file --source", valued: "-v -F"},
	"sed gsed":           {code: "-e -f --expression --file", anywhere: true},

	"psql":          {code: "-c -f --command --file", anywhere: true, dataFirst: true},
	"mysql mariadb": {code: "-e --execute --init-command", anywhere: true, dataFirst: true},
	"git":           {code: "-c --exec --upload-pack --receive-pack", valued: "-C --git-dir --work-tree", dataFirst: true},
	"su":            {code: "-c --command", anywhere: true, dataFirst: true},
})

var (
	// These join their operands into code, so no slot is safe.
	evaluators = strings.Fields("ssh watch eval cmd powershell pwsh sqlite duckdb parallel")
	// These start the program that a later argument names.
	launchers = strings.Fields("env sudo doas nice ionice nohup setsid stdbuf time timeout xargs busybox chroot flock strace npx")
	// These do so after one of the words.
	launchWords = map[string]string{
		"find": "-exec -execdir -ok -okdir", "docker": "run exec", "podman": "run exec", "kubectl": "--",
		"uv": "run", "poetry": "run", "go": "run", "deno": "run eval", "bun": "run", "npm": "exec run",
	}
	// An argument to a launcher that is not yet the program.
	launcherSetting = regexp.MustCompile(`^(?:-.*|\w+=.*|[0-9.]+[smhd]?)$`)
	launcherValued  = strings.Fields("-u -g -s -C -I -w -e -v --user --signal --name")

	programSuffix = regexp.MustCompile(`[0-9.]*(?:\.exe)?$`)
)

func byName(groups map[string]interpreter) map[string]interpreter {
	m := map[string]interpreter{}
	for names, in := range groups {
		for name := range strings.FieldsSeq(names) {
			m[name] = in
		}
	}
	return m
}

// programName turns /usr/bin/python3.12 into python.
func programName(w word) string {
	base := w.text[strings.LastIndexAny(w.text, `/\`)+1:]
	return programSuffix.ReplaceAllString(strings.ToLower(base), "")
}

func isSlot(w word) bool { return w.isSlot }

// runsSlot reports whether a well-known program would run a slot of the command.
func runsSlot(words []word) bool {
	name, args := programName(words[0]), words[1:]
	if i := slices.IndexFunc(args, func(w word) bool { return oneOf(w.text, launchWords[name]) }); i >= 0 {
		return launchesSlot(args[i+1:])
	}
	if in, ok := interpreters[name]; ok {
		return in.runsSlot(args)
	}
	return slices.Contains(evaluators, name) && slices.ContainsFunc(args, isSlot) ||
		slices.Contains(launchers, name) && launchesSlot(args)
}

// launchesSlot takes the arguments of a launcher. Without knowing all of its
// options, it tries each word as the start of the command.
func launchesSlot(args []word) bool {
	named := false
	for i, w := range args {
		isValue := i > 0 && slices.Contains(launcherValued, args[i-1].text)
		if w.isSlot && !named && !isValue || runsSlot(args[i:]) {
			return true
		}
		named = named || !isValue && !launcherSetting.MatchString(w.text)
	}
	return false
}

func (in interpreter) runsSlot(args []word) bool {
	hasCode := in.dataFirst
	for i := 0; i < len(args); i++ {
		switch arg := args[i].text; {
		case args[i].isSlot && !hasCode:
			return true
		case in.takesCode(arg), oneOf(arg, in.loads):
			// A shell finds the code for -c after any further options.
			for i++; i < len(args) && strings.HasPrefix(args[i].text, "-"); {
				i++
			}
			if i < len(args) && args[i].isSlot {
				return true
			}
			if oneOf(arg, in.final) {
				return false
			}
			hasCode = hasCode || in.takesCode(arg)
		case oneOf(arg, in.valued):
			i++
		case strings.HasPrefix(arg, "-"):
		case !in.anywhere:
			return false
		default:
			hasCode = true
		}
	}
	return false
}

// takesCode also knows a cluster of short options that ends in one, such as -lc.
func (in interpreter) takesCode(arg string) bool {
	isCluster := len(arg) > 2 && arg[0] == '-' && arg[1] != '-'
	return oneOf(arg, in.code) || isCluster && oneOf("-"+arg[len(arg)-1:], in.code)
}

func oneOf(s, list string) bool { return slices.Contains(strings.Fields(list), s) }
