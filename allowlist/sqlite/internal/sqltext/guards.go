package sqltext

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A guard is plain SQL around an expression, which fails the query if the expression would take too
// long or is too large. It needs no function of ours, so it works with every driver:
//
//	CASE WHEN <the size of the expression, with its own guards> > <bound> THEN <fail> WHEN 1 THEN <the expression> END
//
// The second copy needs no guards, since the first has passed them. The branch that returns it ends
// in a jump, which is where SQLite looks for an interrupt.
type guard struct {
	span
	search  *searchCall // nil for a guard on size
	isWidth bool        // the size is the value itself, which printf takes as a width
}

// The error of a query that a guard has stopped has one of these in its message.
const (
	LongSearch = "sinksafe: long search"
	LargeValue = "sinksafe: large value"
)

// ClockFunction takes nothing, and fails once the time is up.
const ClockFunction = "sinksafe_clock"

// GuardFunctions are the built-in functions that guards, and the SQL around a query, rely on.
var GuardFunctions = []string{"ifnull", "json_extract", "length", "typeof"}

// Why a query cannot be guarded.
var (
	ErrUnclearOperand = errors.New("put brackets around each side of ||, LIKE, GLOB or REGEXP")
	ErrChance         = errors.New("in a query that builds or searches text, use random() only in WHERE or ORDER BY")
	ErrOpenFormat     = errors.New("give printf its format as one string, with * for a width that is computed")
	ErrWideFormat     = errors.New("printf would make a value that is too large")
	ErrTooManyGuards  = errors.New("the query would be too long")
)

// Bounds says what a query must be held to.
type Bounds struct {
	ValueBytes int
	IsEnforced bool // SQLite itself refuses a value that is longer
	HasClock   bool // the connection has the ClockFunction
}

// HasClearOperands reports whether the operands of each search can be found.
func (t Text) HasClearOperands() bool {
	_, ok := t.searchCalls()
	return ok
}

// Guarded returns a valid query with its guards, and reports whether it needs any.
func (t Text) Guarded(bounds Bounds) (sql string, hasGuards bool, err error) {
	t = t.withImpliedNames()
	guards, err := t.guards(bounds)
	if err != nil {
		return "", false, err
	}
	if len(guards) == 0 {
		return t.Trimmed(), false, nil
	}
	w := guardWriter{Text: t, bounds: bounds, guards: guards}
	w.write(t.whole(), 0)
	if w.isFull() {
		return "", false, ErrTooManyGuards
	}
	return w.out.String(), true, nil
}

// withImpliedNames gives an alias to each expression in a select list that the query refers to by its text,
// since a guard would change that text.
func (t Text) withImpliedNames() Text {
	quoted := map[string]bool{}
	for _, found := range t.tokens {
		if found.kind == quotedName {
			quoted[found.text] = true
		}
	}
	if len(quoted) == 0 {
		return t
	}
	var edits []Edit
	for _, selected := range t.selections() {
		for _, item := range selected.items {
			name := t.writtenSpan(item)
			if !t.isDottedName(item) && !t.hasAlias(item) && quoted[Fold(name)] {
				edits = append(edits, insertAt(t.at(item.end-1).end, " AS "+QuoteName(name)))
			}
		}
	}
	named, _ := t.Apply(edits).OneQuery()
	return named
}

// isDottedName reports whether some tokens are only a column or a star, with or without its table.
func (t Text) isDottedName(s span) bool {
	for i := s.first + 1; i < s.end; i += 2 {
		if !t.is(i, ".") {
			return false
		}
	}
	return true
}

// guards returns those that a query needs, each before the ones within it.
func (t Text) guards(bounds Bounds) ([]guard, error) {
	searches, searchesAreClear := t.searchCalls()
	growths, growthsAreClear := t.growths()
	if !searchesAreClear || (!growthsAreClear && !bounds.IsEnforced) {
		return nil, ErrUnclearOperand
	}

	var guards []guard
	var measured []span
	for i, call := range searches {
		fitsAnyValue := call.weight > 0 && call.weight*int64(bounds.ValueBytes) <= maxSteps[call.kind]
		if !fitsAnyValue || len(growths) > 0 { // a query that builds its subjects can make each search the worst
			guards = append(guards, guard{span: call.subject, search: &searches[i]})
			measured = append(measured, call.subject, call.pattern)
		}
	}
	if !bounds.IsEnforced {
		forecasts, err := t.forecasts(growths, bounds.ValueBytes)
		if err != nil {
			return nil, err
		}
		guards = append(guards, forecasts...)
		for _, growth := range growths {
			guards = append(guards, guard{span: growth})
			measured = append(measured, growth)
		}
	}
	if len(guards) > 0 && t.hasLooseChance(measured) { // the two copies could differ
		return nil, ErrChance
	}
	slices.SortStableFunc(guards, func(a, b guard) int { return cmp.Or(a.first-b.first, b.end-a.end) })
	return guards, nil
}

type guardWriter struct {
	Text
	bounds Bounds
	guards []guard
	out    strings.Builder
}

func (w *guardWriter) isFull() bool { return w.out.Len() > MaxEditedBytes }

func (w *guardWriter) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

// write writes part of the query, with those of the guards from next on that are within it.
func (w *guardWriter) write(s span, next int) {
	copied := w.at(s.first).start
	for ; next < len(w.guards) && w.guards[next].first < s.end && !w.isFull(); next++ {
		found := w.guards[next]
		start := w.at(found.first).start
		if start < copied || found.end > s.end { // it is written already, or is around s
			continue
		}
		w.out.WriteString(w.sql[copied:start])
		w.writeGuard(next)
		copied = w.at(found.end - 1).end
	}
	w.out.WriteString(w.sql[copied:w.at(s.end-1).end])
}

func (w *guardWriter) writeGuard(index int) {
	found := w.guards[index]
	if found.search != nil {
		w.writeSearchGuard(index)
		return
	}
	w.printf(" CASE WHEN ")
	if found.isWidth {
		w.printf("CAST(")
		w.write(found.span, index+1)
		w.printf(" AS integer) NOT BETWEEN -%[1]d AND %[1]d", w.bounds.ValueBytes)
	} else {
		w.writeSize(found.span, index+1)
		w.printf(" > %d", w.bounds.ValueBytes)
	}
	w.printf(" THEN %s WHEN 1 THEN %s END ", Fail(LargeValue), w.writtenSpan(found.span))
}

// writeSearchGuard lets a small search through at once. A larger one is measured again, and looks at the clock.
func (w *guardWriter) writeSearchGuard(index int) {
	const smallSearch = 1 << 16
	call := w.guards[index].search
	subject := w.writtenSpan(call.subject)
	weight := fmt.Sprint(call.weight)

	w.printf(" CASE WHEN ")
	w.writeSize(call.subject, index+1)
	w.printf(" * ")
	if call.weight > 0 {
		w.out.WriteString(weight)
	} else {
		w.writeSize(call.pattern, w.firstGuardFrom(call.pattern.first))
		weight = SizeOf(w.writtenSpan(call.pattern))
	}
	w.printf(" < %d THEN %s", smallSearch, subject)

	w.printf(" WHEN %s * %s > %d", SizeOf(subject), weight, maxSteps[call.kind])
	if w.bounds.HasClock {
		w.printf(" OR %s()", ClockFunction)
	}
	w.printf(" THEN %s WHEN 1 THEN %s END ", Fail(LongSearch), subject)
}

// firstGuardFrom returns the index of the first guard that starts at a token or after it.
func (w *guardWriter) firstGuardFrom(token int) int {
	index, _ := slices.BinarySearchFunc(w.guards, token, func(g guard, token int) int { return g.first - token })
	return index
}

const sizeStart, sizeEnd = "length(CAST(", " AS blob))"

// writeSize is [SizeOf] for an expression with its guards.
func (w *guardWriter) writeSize(s span, next int) {
	w.out.WriteString(sizeStart)
	w.write(s, next)
	w.out.WriteString(sizeEnd)
}

// SizeOf returns SQL for the number of bytes in a value.
func SizeOf(expression string) string { return sizeStart + expression + sizeEnd }

// Fail returns SQL that fails with a message. No JSON path starts as the message does, and SQLite quotes it.
func Fail(message string) string { return "json_extract('0', " + QuoteText(message) + ")" }
