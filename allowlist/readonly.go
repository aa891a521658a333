package allowlist

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/command"
)

// ReadOnlyPrograms returns basename, cat, cd, cmp, comm, cut, date, diff, dirname, du,
// echo, false, find, grep, head, ls, md5sum, nl, od, paste, printf, pwd, rev, rg, sed,
// sha256sum, sort, stat, tac, tail, test and [, tr, true, uniq and wc, in forms that
// cannot write, start a program or read outside the Dir. The options are those of
// the GNU programs, and of ripgrep 13 and later.
//
// grep -r and rg read only the files that the Dir accepts, and ls, find and du leave out
// the names that it denies. That takes the ls and du of GNU or uutils; see [NewCommands].
func ReadOnlyPrograms() []Program {
	programs := readOnlyPrograms()
	for i := range programs {
		programs[i].isStock = true
	}
	return programs
}

func readOnlyPrograms() []Program {
	type options = map[string]Arg
	text := TextArg()
	number := NumberArg()
	path := PathArg()
	file := FileArg()
	depth := Arg{command.Matching(`[0-9]{1,9}`, "a number")}
	dateFormat := Arg{command.Matching(`\+(?:[^%]|%[-_:]?[a-zA-Z%]|%[369]N)*`, "a format such as +%Y-%m-%d")} // any other operand sets the clock
	sedScript := Arg{command.SedScript()}
	const headAndTailFlags = "-NUM -q -v -z --quiet --silent --verbose"
	return []Program{
		{Name: "basename", Flags: "-a -z --multiple", Options: options{"-s --suffix": text}, OptionsFirst: true, Rest: text},
		{Name: "cat", Flags: "-A -b -e -E -n -s -t -T -u -v --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank", Rest: path},
		{Name: "cd", Rest: text, special: command.Cd},
		{Name: "cmp", Flags: "-b -l -s --quiet --silent --verbose", Options: options{"-n --bytes": number}, Operands: []Arg{file, file}},
		{Name: "comm", Flags: "-1 -2 -3 --nocheck-order --total", Operands: []Arg{file, file}},
		{
			Name: "cut", Flags: "-n -s -z --complement --only-delimited --zero-terminated", Rest: path,
			Options: options{"-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter": text},
		},
		{Name: "date", Flags: "-R -u --utc", Rest: dateFormat, MaxRest: 1},
		{
			Name: "diff", Operands: []Arg{file, file}, // given a directory, it would read what is inside
			Flags: `-a -b -B -c -d -E -i -N -p -q -s -t -u -w -y -Z --brief --color --context --ignore-all-space --ignore-blank-lines --ignore-case
				--ignore-space-change --left-column --minimal --new-file --report-identical-files --side-by-side --strip-trailing-cr
				--speed-large-files --suppress-common-lines --text --unified`,
			Options: options{"-C -U -W --context --unified --width": number, "-I --color --ignore-matching-lines --label": text},
		},
		{Name: "dirname", Flags: "-z", Rest: text},
		{
			Name: "du", Rest: path, special: command.Du,
			Flags:   "-0 -a -b -c -h -k -m -s -S -x --all --apparent-size --bytes --human-readable --inodes --si --summarize --time --total",
			Options: options{"-d --max-depth": number, "-B -t --block-size --exclude --threshold": text},
		},
		{Name: "echo", Rest: text, special: command.Echo},
		{Name: "false", special: command.False},
		{
			Name: "find", Rest: path, special: command.Find, // with nothing that follows a symlink
			Flags: `-a -and -daystart -depth -empty -executable -false -ls -mount -nogroup -not -nouser -o -or -print -print0 -prune -quit
				-readable -true -writable -xdev`,
			Options: options{
				`-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -type -size -perm -user -group -uid -gid
				-links -inum -atime -ctime -mtime -amin -cmin -mmin -newerat -newerct -newermt -printf`: text,
				"-maxdepth -mindepth":              depth,
				"-anewer -cnewer -newer -samefile": path,
			},
		},
		{
			Name: "grep", Rest: path, special: command.Grep, // which also reads the pattern, and carries out -r and -R
			Flags: `-r -R -NUM -a -b -c -E -F -G -h -H -i -I -l -L -n -o -P -q -s -T -v -w -x -z -Z --basic-regexp --byte-offset --color --colour
				--count --dereference-recursive --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case
				--invert-match --line-buffered --line-number --line-regexp --no-filename --no-group-separator --no-messages --null --null-data
				--only-matching --perl-regexp --quiet --recursive --silent --text --with-filename --word-regexp`,
			Options: options{
				"-A -B -C -m --after-context --before-context --context --max-count":            number,
				"-e --regexp --binary-files --color --colour --include --exclude --exclude-dir": text,
				"-f --file": file,
			},
		},
		{Name: "head", Flags: headAndTailFlags, Options: options{"-c -n --bytes --lines": number}, Rest: path},
		{
			Name: "ls", Rest: path, special: command.Ls,
			Flags: `-1 -a -A -b -B -c -C -d -F -g -G -h -i -k -l -m -n -o -p -q -Q -r -R -s -S -t -u -U -v -x -X --all --almost-all --classify
				--color --directory --full-time --group-directories-first --human-readable --inode --recursive --reverse --si --size`,
			Options: options{"-I -w --block-size --color --format --hide --ignore --sort --time --time-style --width": text},
		},
		{Name: "md5sum", Flags: "-b -t --tag", Rest: path},
		{Name: "nl", Options: options{"-b -n -s": text, "-i -v -w": number}, Rest: path},
		{Name: "od", Flags: "-a -b -c -d -o -v -x", Options: options{"-A -t": text, "-j -N": number}, Rest: path},
		{Name: "paste", Flags: "-s --serial", Options: options{"-d --delimiters": text}, Rest: path},
		{Name: "printf", OptionsFirst: true, Rest: text, special: command.Printf},
		{Name: "pwd", Flags: "-L -P", special: command.Pwd},
		{Name: "rev", Rest: path},
		ripgrep(),
		{
			Name: "sed", Operands: []Arg{sedScript}, Rest: path, special: command.Sed,
			Flags:   "-E -n -r -s -u -z --null-data --quiet --regexp-extended --separate --silent",
			Options: options{"-e --expression": sedScript},
		},
		{Name: "sha256sum", Flags: "-b -t --tag", Rest: path},
		{
			Name: "sort", Rest: path, Options: options{"-k -t --field-separator --key --sort": text},
			Flags: `-b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --check --dictionary-order --general-numeric-sort --human-numeric-sort
				--ignore-case --ignore-leading-blanks --merge --month-sort --numeric-sort --random-sort --reverse --stable --unique --version-sort`,
		},
		{Name: "stat", Flags: "-L -t --dereference --terse", Options: options{"-c --format --printf": text}, Rest: path, special: command.Stat},
		{Name: "tac", Options: options{"-s --separator": text}, Rest: path},
		{Name: "tail", Flags: headAndTailFlags, Options: options{"-c -n --bytes --lines": number}, Rest: path, special: command.Tail},
		{Name: "test", Rest: text, special: command.Test}, // which has a name checked wherever it takes one
		{Name: "[", Rest: text, special: command.Test},
		{Name: "tr", Flags: "-c -C -d -s -t --complement --delete --squeeze-repeats", OptionsFirst: true, Operands: []Arg{text}, Rest: text, MaxRest: 1},
		{Name: "true", special: command.True},
		{
			Name: "uniq", Rest: path, MaxRest: 1, // it would write to a second file
			Flags:   "-c -d -D -i -u -z --count --ignore-case --repeated --unique",
			Options: options{"-f -s -w --check-chars --skip-chars --skip-fields": number},
		},
		{Name: "wc", Flags: "-c -l -L -m -w --bytes --chars --lines --max-line-length --words", Rest: path},
	}
}

// ripgrep has nothing that starts a program (--pre, -z, --hostname-bin), follows symlinks (-L), or
// names a file of patterns or rules (-f, --ignore-file). Only the values of -e and -r reach it as
// free text: it takes whatever follows those for the value, even if that starts with a dash.
func ripgrep() Program {
	count := Arg{command.Matching(`[0-9]{1,9}`, "a number")}
	return Program{
		Name: "rg", Rest: PathArg(), special: command.Rg, // which also reads the pattern, and finds the files
		Flags: `-. -0 -a -b -c -F -H -i -I -l -n -N -o -p -P -q -s -S -u -U -v -w -x --binary --byte-offset --case-sensitive --column --count
			--count-matches --crlf --files --files-with-matches --files-without-match --fixed-strings --heading --hidden --ignore-case
			--invert-match --json --line-number --line-regexp --max-columns-preview --multiline --multiline-dotall --no-config --no-filename
			--no-heading --no-ignore --no-ignore-vcs --no-line-number --no-messages --null --only-matching --passthru --pcre2 --pretty --quiet
			--smart-case --text --trim --unrestricted --vimgrep --with-filename --word-regexp`,
		Options: map[string]Arg{
			"-A -B -C -m -M --after-context --before-context --context --max-columns --max-count --max-depth": count,

			"-e -g -r --glob --iglob --regexp --replace": TextArg(),

			"-t -T --type --type-not": {command.Matching(`[a-z0-9]+`, "a file type such as go or py")},
			"--color":                 {command.Matching(`always|ansi|auto|never`, "always, auto or never")},
			"--sort":                  {command.Matching(`none|path`, "path or none")},
		},
	}
}

// areReadOnly reports whether each of the programs is as ReadOnlyPrograms declares it.
func areReadOnly(programs []Program) bool {
	known := declarations(ReadOnlyPrograms())
	for _, declaration := range declarations(programs) {
		if !slices.ContainsFunc(known, declaration.Equal) {
			return false
		}
	}
	return true
}
