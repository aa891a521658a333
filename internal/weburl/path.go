package weburl

import (
	"net/url"
	"strings"
)

const (
	hexDigits  = "0123456789ABCDEFabcdef"
	plainBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-_.?=&"
	// maxDecodings is how many proxies and servers in a row are taken to decode a path.
	maxDecodings = 3
)

// escape percent-encodes each byte that may not stand in a path or a query,
// keeping the escapes that are there. Package net/url leaves the result alone.
func escape(s string) string {
	if strings.Trim(s, plainBytes) == "" {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for i := range len(s) {
		switch c := s[i]; {
		case c == '%' && !isEscape(s[i:]), c <= ' ', c > '~', strings.IndexByte("\"#<>\\^`{|}", c) >= 0:
			b.Write([]byte{'%', hexDigits[c>>4], hexDigits[c&15]})
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

func isEscape(s string) bool {
	return len(s) >= 3 && s[0] == '%' && strings.Trim(s[1:3], hexDigits) == ""
}

// Unescape decodes the valid escapes in s and leaves the rest as it is.
func Unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	decoded, _ := url.PathUnescape(escape(s)) // escape leaves no invalid escape
	return decoded
}

// removeDots resolves . and .. as a browser does, also when they are escaped.
func removeDots(path string) string {
	if path != "" && !strings.Contains(path, "/.") && !strings.Contains(path, "/%") {
		return path
	}
	segments := strings.Split(strings.TrimPrefix(path, "/"), "/")
	kept := segments[:0]
	for i, segment := range segments {
		switch Unescape(segment) {
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
			fallthrough
		case ".":
			if i == len(segments)-1 {
				kept = append(kept, "")
			}
		default:
			kept = append(kept, segment)
		}
	}
	return "/" + strings.Join(kept, "/")
}

// MayClimb reports whether some server could find a dot segment in the path: by
// decoding it, perhaps more than once, by taking a backslash for a slash, or by
// dropping a ;parameter, trailing spaces or what follows a NUL.
func MayClimb(path string) bool {
	for range maxDecodings {
		path = Unescape(path)
	}
	if Unescape(path) != path {
		return true
	}
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		segment, _ = cutBefore(segment, ";?#\x00")
		if segment = strings.TrimSpace(segment); segment == "." || segment == ".." {
			return true
		}
	}
	return false
}
