package toolkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/textfile"
)

const (
	globDescription = "Finds files by name, and lists them in order. It leaves out folders such as node_modules and vendor unless you name them."

	grepDescription = "Finds the lines of text files that match a regular expression, and shows each as path:number:text. " +
		"It leaves out folders such as node_modules and vendor unless you name them."
)

type globArgs struct {
	Pattern string          `json:"pattern" validate:"freetext,min=1,max=1000" description:"A glob from the folder on, such as **/*.go or src/*.{ts,tsx}. Only ** goes into subfolders."`
	Path    *allowlist.Path `json:"path" description:"The folder to search, if not the top one."`
	Skip    int             `json:"skip,omitempty" validate:"min=0" description:"How many lines of the result to leave out, as one that was cut tells you to."`
}

type grepArgs struct {
	Pattern    string          `json:"pattern" validate:"freetext,min=1,max=1000" description:"A regular expression for one line, in RE2's syntax."`
	Path       *allowlist.Path `json:"path" description:"The file or folder to search, if not the top one."`
	Glob       string          `json:"glob,omitempty" validate:"freetext,max=1000" description:"Which files of the folder to search, such as *.go at any depth, or src/**/*.{ts,tsx}."`
	IgnoreCase bool            `json:"ignore_case,omitempty"`
	Context    int             `json:"context,omitempty" validate:"min=0,max=100" description:"How many lines to show on each side of a match, as path-number-text."`
	FilesOnly  bool            `json:"files_only,omitempty" description:"Lists only the names of the files that match."`
	Skip       int             `json:"skip,omitempty" validate:"min=0" description:"How many lines of the result to leave out, as one that was cut tells you to."`
}

func (t *fileTools) glob(ctx context.Context, args globArgs) (string, error) {
	top, err := t.placeOrTop(args.Path)
	if err != nil {
		return "", err
	}
	glob, err := t.globFrom(top, args.Pattern)
	if err != nil {
		return "", err
	}
	s := &search{listing: listing{room: t.room(), skip: args.Skip}, glob: glob}
	err = t.walk(ctx, s, top, func(p allowlist.Path) error { return s.addOrEnd(p.String()) })
	if err != nil {
		return "", err
	}
	hint := cmp.Or(globHint(glob, top), depthHint(glob))
	return s.show("no file matches" + hint), nil
}

// addOrEnd ends the walk if the line does not fit.
func (s *search) addOrEnd(line string) error {
	if !s.add(line) {
		return fs.SkipAll
	}
	return nil
}

func (t *fileTools) grep(ctx context.Context, args grepArgs) (string, error) {
	grep, err := newGrep(ctx, args)
	if err != nil {
		return "", err
	}
	top, err := t.placeOrTop(args.Path)
	if err != nil {
		return "", err
	}
	glob, err := t.globFrom(top, args.Glob)
	if err != nil {
		return "", err
	}
	if glob != "" && !strings.Contains(args.Glob, "/") { // as in ripgrep
		glob = "**/" + glob
	}
	info, err := t.files.Stat(ctx, capability.FromContext(ctx), top)
	if err != nil {
		return "", t.explain(top, err)
	}

	s := &search{listing: listing{room: t.room(), skip: args.Skip}, glob: glob}
	grepFile := func(p allowlist.Path) error {
		return t.files.ReadWith(ctx, capability.FromContext(ctx), p, func(file *io.SectionReader) error {
			return s.addMatches(ctx, grep, file, p.String(), args.FilesOnly)
		})
	}
	if info.IsDir() {
		err = t.walk(ctx, s, top, func(p allowlist.Path) error { return s.passOverFault(grepFile(p)) })
	} else {
		err = t.explainGrep(top, grepFile(top))
	}
	if err != nil {
		return "", err
	}
	hint := expressionHint(args.Pattern)
	if info.IsDir() && !s.hasMatchedFile {
		hint = globHint(glob, top)
	}
	return s.show("no line matches" + hint), nil
}

func newGrep(ctx context.Context, args grepArgs) (textfile.Grep, error) {
	if strings.Contains(args.Pattern, "\n") {
		return textfile.Grep{}, gate.Failf("the pattern has a line break, but each line is matched by itself; search for one line, and give context")
	}
	pattern, err := textfile.CompilePattern(args.Pattern, args.IgnoreCase)
	if err != nil {
		return textfile.Grep{}, gate.Failf(`the pattern is not valid (%s); RE2 has no lookaround or backreferences, and a plain ( or [ is written \( or \[`, err)
	}
	return textfile.Grep{Pattern: pattern, Context: args.Context, Mask: maskerOf(ctx)}, nil
}

// errFileDone ends the search of one file.
var errFileDone = errors.New("the file needs no more searching")

// addMatches lists what grep finds in one file.
func (s *search) addMatches(ctx context.Context, grep textfile.Grep, file *io.SectionReader, name string, onlyName bool) error {
	err := grep.Search(ctx, file, func(line textfile.Line) error {
		switch {
		case onlyName:
			return errFileDone
		case line.IsMatch:
			return s.addOrEnd(fmt.Sprintf("%s:%d:%s", name, line.Number, line.Text))
		}
		return s.addOrEnd(fmt.Sprintf("%s-%d-%s", name, line.Number, line.Text))
	})
	if errors.Is(err, errFileDone) {
		return s.addOrEnd(name)
	}
	return err
}

// passOverFault keeps one file from ending the search of a directory. If the grant or the context
// has ended, the walk finds that out itself.
func (s *search) passOverFault(err error) error {
	switch {
	case err == nil, errors.Is(err, textfile.ErrBinary), errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, fs.SkipAll), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return err
	}
	s.unreadable++
	return nil
}

// explainGrep words the error from searching a file that the model has named.
func (t *fileTools) explainGrep(p allowlist.Path, err error) error {
	switch {
	case errors.Is(err, fs.SkipAll):
		return nil
	case errors.Is(err, textfile.ErrBinary):
		return gate.Failf("%s is a binary file, and only text can be searched", quoteName(p))
	}
	return t.explain(p, err)
}
