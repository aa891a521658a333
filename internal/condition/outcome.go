package condition

// Outcomes is the set of what a test made of the values at its path.
type Outcomes uint8

// Absent is the empty set: the path is optional, and has no value.
const Absent Outcomes = 0

// The members of the set.
const (
	Met Outcomes = 1 << iota
	Unmet
	InDoubt
	// These two are the doubts about a number that a float64 cannot hold, since a tool may take
	// it either as it is written or rounded.
	metOnlyAsWritten
	metOnlyIfRounded
)

func outcomeOf(isMet bool) Outcomes {
	if isMet {
		return Met
	}
	return Unmet
}

func outcomeOfNumber(metAsWritten, metIfRounded bool) Outcomes {
	switch {
	case metAsWritten == metIfRounded:
		return outcomeOf(metAsWritten)
	case metAsWritten:
		return metOnlyAsWritten
	}
	return metOnlyIfRounded
}

// hasAny reports whether one of the members is in the set.
func (o Outcomes) hasAny(members Outcomes) bool { return o&members != 0 }

// hasOnly reports whether nothing but the members is in the set. That holds for the empty set.
func (o Outcomes) hasOnly(members Outcomes) bool { return o&^members == 0 }

// opposites has what negation makes of each member. Doubt stays doubt.
var opposites = [...]struct{ from, to Outcomes }{
	{Met, Unmet},
	{Unmet, Met},
	{InDoubt, InDoubt},
	{metOnlyAsWritten, metOnlyIfRounded},
	{metOnlyIfRounded, metOnlyAsWritten},
}

func (o Outcomes) negated() Outcomes {
	negated := Absent
	for _, opposite := range opposites {
		if o.hasAny(opposite.from) {
			negated |= opposite.to
		}
	}
	return negated
}

// A Conjunction says how well a call meets all of some tests. Start from [NoTests], and add each
// test's outcomes with And.
type Conjunction struct {
	// AsWritten and IfRounded say that every value meets its test and that none that is needed is
	// missing, each for one reading of the numbers.
	AsWritten, IfRounded bool
	// Possibly says that for each test some value meets it, or is in doubt.
	Possibly bool
	// Selected is like Possibly, but an optional value may be missing.
	Selected bool
	// Unmet is the demand of the first test that is not certainly met.
	Unmet string
}

// NoTests returns the conjunction of no tests, which every call meets.
func NoTests() Conjunction {
	return Conjunction{AsWritten: true, IfRounded: true, Possibly: true, Selected: true}
}

// And adds the outcomes of one more test, which has that demand.
func (c Conjunction) And(found Outcomes, demand string) Conjunction {
	mayBeMet := !found.hasOnly(Unmet)
	c.Possibly = c.Possibly && mayBeMet
	c.Selected = c.Selected && (mayBeMet || found == Absent)
	c.AsWritten = c.AsWritten && found.hasOnly(Met|metOnlyAsWritten)
	c.IfRounded = c.IfRounded && found.hasOnly(Met|metOnlyIfRounded)
	if c.Unmet == "" && !found.hasOnly(Met) {
		c.Unmet = demand
	}
	return c
}

// Certainly reports whether the tests are met however a tool reads the numbers.
func (c Conjunction) Certainly() bool { return c.AsWritten && c.IfRounded }
