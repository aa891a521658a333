package command

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/command/ignore"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The options of rg that its plan takes into account.
var (
	rgPattern      = []string{"-e", "--regexp"}
	rgReplace      = []string{"-r", "--replace"}
	rgGlob         = []string{"-g", "--glob"}
	rgFoldedGlob   = []string{"--iglob"}
	rgType         = []string{"-t", "--type"}
	rgTypeNot      = []string{"-T", "--type-not"}
	rgHidden       = []string{"-.", "--hidden"}
	rgUnrestricted = []string{"-u", "--unrestricted"}
	rgBinary       = []string{"-a", "--text", "--binary", "--files"} // with one of these, no file is skipped as binary

	// The plan carries these out itself, and does not pass them on.
	rgPlanned = slices.Concat(rgGlob, rgFoldedGlob, []string{"--max-depth", "--no-config", "--no-ignore"})

	// With these, rg reads no configuration and no ignore file, and enters no directory.
	rgConfinement = []string{"--no-config", "--no-ignore", "--max-depth=0"}
)

// readRg takes the first operand as the pattern, unless an option gives one or none is needed.
func (in *invocation) readRg(args []string) error {
	operands, err := in.readOptions(args)
	if err != nil {
		return err
	}
	for i, o := range in.options {
		in.options[i] = respellForRg(o)
	}
	_, err = rgGlobs(*in)
	if err != nil {
		return err
	}
	if in.has(rgPattern...) || in.has("--files") {
		return in.readOperands(operands, nil)
	}
	return in.readOperands(operands, []Arg{{Kind: Text}})
}

// respellForRg reads -g=a as -g a, as rg does. It then sets a pattern or a replacement apart from
// its option, since some versions would drop a = at its start.
func respellForRg(o option) option {
	isAttached := len(o.args) == 1 && o.args[0] == o.name+o.value
	if isAttached {
		o.value = strings.TrimPrefix(o.value, "=")
	}
	if o.is(rgPattern...) || o.is(rgReplace...) {
		o.args = []string{o.name, o.value}
	}
	return o
}

// rgGlobs returns the rules of -g, and after them those of --iglob.
func rgGlobs(in invocation) (ignore.Rules, error) {
	var rules ignore.Rules
	for _, names := range [][]string{rgGlob, rgFoldedGlob} {
		for _, o := range in.options {
			if !o.is(names...) {
				continue
			}
			rule, err := ignore.ParseRule(o.value, o.is(rgFoldedGlob...))
			if err != nil {
				return nil, refuse.New(sinksafe.CodeInvalidValue, "%s is not a glob: %v", refuse.Quote(o.value), err)
			}
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

// planRg does the recursion itself, so that rg gets only accepted files.
func planRg(disk *scanner, in invocation) ([][]string, error) {
	in.head = append(in.head, rgConfinement...)
	command, tops := searchCommand(in, rgPlanned)
	readsInput := len(tops) == 0 && in.isPiped && !in.has("--files")
	if readsInput {
		tops = []operand{{text: standardInput}}
	}
	command, tops = withSearchDefaults(in, command, tops)

	search, err := newRgSearch(disk, in)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, top := range tops {
		found, err := search.files(top)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	if len(files) > 0 {
		return inBatches(command, files), nil
	}

	// rg still judges the pattern, and says that it searched nothing. Every operand is a directory.
	for _, top := range tops {
		if top.text != "" {
			command = append(command, top.text)
		}
	}
	return [][]string{command}, nil
}
