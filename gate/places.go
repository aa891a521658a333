package gate

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/data"
)

// listedBy takes the error of an allowlist. Only the codes say that a value is well formed
// but not listed, and even then it is in doubt if it may be another name for what is.
func listedBy(err error, mayBeAlias func() bool, codes ...string) outcomes {
	if err != nil && (!slices.Contains(codes, sinksafe.Code(err)) || mayBeAlias()) {
		return inDoubt
	}
	return outcomeOf(err == nil)
}

// HostIn is met by a URL that hosts accepts. The same host under another scheme or port is in doubt.
func HostIn(path string, hosts allowlist.Hosts) Condition {
	return at(path, "be a URL of a listed host", nil, onText(func(s string) outcomes {
		_, err := hosts.Check(s)
		return listedBy(err, func() bool {
			u, err := url.Parse(s)
			return err != nil || slices.ContainsFunc([]string{"https://", "http://"}, func(scheme string) bool {
				_, err := hosts.Check(scheme + u.Hostname() + u.EscapedPath())
				return err == nil
			})
		}, sinksafe.CodeURLDenied, sinksafe.CodeAddressDenied)
	}))
}

// PathIn is met by a file's name that dir accepts; a relative one is taken from dir. A name
// that leaves dir by "..", or may come into it by a link, is in doubt. The tool must still
// use a sink, or the file can change after the check.
func PathIn(path string, dir allowlist.Dir) Condition {
	return at(path, "be a file in the listed folder", nil, onText(func(s string) outcomes {
		_, err := dir.Check(s)
		return listedBy(err, func() bool {
			resolved := resolve(s)
			_, err := dir.Check(resolved)
			return resolved == "" || sinksafe.Code(err) != sinksafe.CodeOutsideRoot || slices.Contains(separators.Split(s, -1), "..")
		}, sinksafe.CodeOutsideRoot)
	}))
}

var separators = regexp.MustCompile(`[/\\]`)

// resolve follows the links in as much of an absolute name as exists. It returns "" if it cannot.
func resolve(name string) string {
	if !filepath.IsAbs(name) {
		return ""
	}
	for rest := ""; ; name, rest = filepath.Dir(name), filepath.Join(filepath.Base(name), rest) {
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) && name != filepath.Dir(name) {
			continue
		}
		resolved, err := filepath.EvalSymlinks(name)
		if err != nil {
			return ""
		}
		return filepath.Join(resolved, rest)
	}
}

var plusTag = regexp.MustCompile(`\+[^@]*`)

// RecipientsIn is met if r accepts each address at the path, such as "to" or "message.to",
// and in the fields to, cc and bcc beside it, in any letter case. Each may be a string or a list.
func RecipientsIn(written string, r allowlist.Recipients) Condition {
	address := onText(func(s string) outcomes {
		if s == "" {
			return 0
		}
		_, err := r.Check([]string{s}, nil, nil)
		return listedBy(err, func() bool {
			_, err := r.Check([]string{plusTag.ReplaceAllString(s, "")}, nil, nil)
			return err == nil
		}, sinksafe.CodeNotListed)
	})
	p, err := parsePath(written)
	last := len(p.steps) - 1
	for last > 0 && p.steps[last] == "" {
		last--
	}
	if err != nil {
		return Condition{err: err}
	}
	names, message := []string{p.steps[last], "to", "cc", "bcc"}, path{p.steps[:last], p.optional}
	return Condition{demand: "each recipient must be a listed address", test: func(_ context.Context, req Request) (outcomes, error) {
		return message.each(req.args.tree, func(v *data.Value) (all outcomes) {
			for i, field := range v.Items {
				if slices.ContainsFunc(names, func(name string) bool { return field.Key == name || resembles(field.Key, name) }) {
					all |= path{[]string{""}, true}.each(&v.Items[i], address)
				}
			}
			if v.Kind != data.Object || all == 0 && !p.optional {
				return inDoubt
			}
			return all
		}), nil
	}}
}
