package command

import "mvdan.cc/sh/v3/syntax"

// streams says where a command's output and errors go. See [Stage] for the fields.
type streams struct {
	mergeErrors, dropErrors, dropOutput bool
}

// streamsOf applies redirections from left to right, as a shell does. It takes only those that
// open no file.
func streamsOf(redirects []*syntax.Redirect) (streams, error) {
	var s streams
	for _, redirect := range redirects {
		switch spell(redirect) {
		case "2>&1":
			if s.dropOutput {
				s = streams{dropOutput: true, dropErrors: true}
			} else {
				s = streams{mergeErrors: true}
			}
		case "2>/dev/null":
			s = streams{dropOutput: s.dropOutput, dropErrors: true}
		case ">/dev/null", "1>/dev/null":
			s.dropOutput = true
		case "&>/dev/null":
			s = streams{dropOutput: true, dropErrors: true}
		default:
			return streams{}, unsupported("a redirection other than 2>&1 or to /dev/null", "output comes back to you, and input can come from cat FILE |")
		}
	}
	return s, nil
}

// spell writes a redirection without spaces. A target that has quotes or expansions is left out.
func spell(redirect *syntax.Redirect) string {
	descriptor := ""
	if redirect.N != nil {
		descriptor = redirect.N.Value
	}
	return descriptor + redirect.Op.String() + redirect.Word.Lit()
}
