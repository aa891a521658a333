package label

import "strings"

// readList reads the next item of a list in brackets.
func (s site) readList(r *reader, at int) outcome {
	at = r.skipToText(at)
	q, start, quoted := openQuote(r, at)
	if !quoted {
		return s.readPrintedList(r, at)
	}
	afterItem := func(r *reader, end int) outcome {
		comma := r.skipToText(end + q.size())
		if !q.standsAt(r, end) || r.at(comma) != ',' {
			return outcome{}
		}
		return outcome{resume: comma + 1, next: s.readList}
	}
	out := s.readString(r, q, start, hinted, afterItem)
	if !out.isNothing() {
		return out
	}
	item := measure(r, start, q.inside)
	if s.isSecretInData(item.text(r)) {
		return item.masked(s.kind, afterItem)
	}
	if item.unfinished || strings.ContainsAny(item.text(r), "=:") { // it may hold a label of its own
		return outcome{}
	}
	return afterItem(r, item.end)
}

// isSecretInData is for data such as {"passwords": ["sunshine"]}. In code, such a list is often of messages or rules.
func (s site) isSecretInData(text string) bool {
	if !s.quoted || s.strength != strong || s.isHeader() {
		return false
	}
	return s.givesAway(text, stated)
}

// readPrintedList reads a list without quotes, as in Go's map[X-Api-Key:[abc]], or a number in a list of JSON.
func (s site) readPrintedList(r *reader, at int) outcome {
	if s.sign != ":" {
		return outcome{}
	}
	inList := endingAlsoAt(s.wholeWord(), func(r *reader, i int) bool { return r.is(i, "],") })
	if s.isHeader() {
		return s.readHeader(r, at, inList, nil)
	}
	item := measure(r, at, inList)
	if isCode(item.text(r)) {
		return outcome{}
	}
	return s.judge(r, item, hinted, func(r *reader, end int) outcome {
		if !r.is(end, ", ") {
			return outcome{}
		}
		return outcome{resume: end + 1, next: s.readList}
	})
}

// skipYAMLProperties passes over an anchor or the tag of a string.
func skipYAMLProperties(r *reader, at int) int {
	end := r.after(at, "!!str", "!!binary")
	if r.at(at) == '&' {
		end = r.skipWord(at + 1)
	}
	if end > at && r.at(end) == ' ' {
		return r.skipSpaces(end)
	}
	return at
}

// nextIndented returns the start of the next line's text, if that is indented by more than depth.
func nextIndented(r *reader, at, depth int) (start int, ok bool) {
	line := r.afterNewline(at)
	start = r.skipSpaces(line)
	return start, line > at && start-line > depth && !r.endsLine(start)
}

// readBlock reads a block scalar of YAML.
func (s site) readBlock(r *reader, at int) outcome {
	depth := len(s.before)
	start, ok := nextIndented(r, at, depth)
	if !ok {
		return outcome{}
	}
	value := measure(r, start, s.block(depth))
	firstLine := measure(r, start, until(s.closesString))
	if r.needsMore || !s.givesAway(firstLine.text(r), stated) {
		return outcome{}
	}
	return value.masked(s.kind, nil)
}

// block is the syntax of lines that are indented by more than depth.
func (l line) block(depth int) syntax {
	inLine := until(l.closesString)
	return func(r *reader, i int) int {
		if next, ok := nextIndented(r, i, depth); ok {
			return next - i
		}
		return inLine(r, i)
	}
}

// readNextLine reads a value that stands on the line after its label, or the items of a list in YAML.
func (s site) readNextLine(r *reader, at int) outcome {
	start := r.skipToText(at)
	if r.has(start, "- ") && s.sign == ":" {
		return s.readItem(r, start+len("- "))
	}
	if _, indented := nextIndented(r, at, len(s.before)); !indented && !s.quoted {
		return outcome{}
	}
	if q, inside, quoted := openQuote(r, start); quoted {
		value := measure(r, inside, q.inside)
		if q.isTriple() || r.at(value.end+q.size()) == ':' { // a docstring, or a key
			return outcome{}
		}
		return s.readLiteral(r, start, stated)
	}
	if r.at(start) == '[' && s.quoted {
		return s.readList(r, start+1)
	}
	return s.readLoneWord(r, start, nil)
}

func (s site) readItem(r *reader, at int) outcome {
	afterItem := func(r *reader, end int) outcome {
		next := r.skipToText(skipQuote(r, end))
		if !r.has(next, "- ") {
			return outcome{}
		}
		return outcome{resume: next + len("- "), next: s.readItem}
	}
	if q, start, quoted := openQuote(r, at); quoted {
		return s.readString(r, q, start, hinted, afterItem)
	}
	return s.readLoneWord(r, at, afterItem)
}

// readLoneWord reads a word that has the rest of its line to itself.
func (s site) readLoneWord(r *reader, at int, then step) outcome {
	value := measure(r, at, s.wholeWord())
	text := value.text(r)
	isAlone := value.unfinished || r.endsLine(value.end) || s.closesString(r, value.end)
	isOtherSetting := strings.HasSuffix(text, ":") || strings.Contains(strings.TrimRight(text, "="), "=")
	if !isAlone || isOtherSetting || isCode(text) {
		return outcome{}
	}
	return s.judge(r, value, hinted, then)
}
