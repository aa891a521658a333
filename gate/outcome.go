package gate

import (
	"cmp"
	"context"
)

// An outcomes is the set of what a condition made of the values at its path. It is empty if
// an optional path has none.
type outcomes uint8

const (
	met outcomes = 1 << iota
	unmet
	inDoubt
	// These are the doubts about a number that a float64 cannot hold, since a tool may take it
	// either as it is written or rounded.
	metOnlyAsWritten
	metOnlyIfRounded
)

func outcomeOf(ok bool) outcomes {
	if ok {
		return met
	}
	return unmet
}

func outcomeOfNumber(asWritten, ifRounded bool) outcomes {
	switch {
	case asWritten == ifRounded:
		return outcomeOf(asWritten)
	case asWritten:
		return metOnlyAsWritten
	}
	return metOnlyIfRounded
}

func (o outcomes) has(anyOf outcomes) bool { return o&anyOf != 0 }

// opposites has what [Not] makes of each outcome. Doubt stays doubt.
var opposites = [...]struct{ from, to outcomes }{
	{met, unmet}, {unmet, met}, {inDoubt, inDoubt}, {metOnlyAsWritten, metOnlyIfRounded}, {metOnlyIfRounded, metOnlyAsWritten},
}

func (o outcomes) negated() (result outcomes) {
	for _, opposite := range opposites {
		if o.has(opposite.from) {
			result |= opposite.to
		}
	}
	return result
}

// A match says whether a call meets some conditions.
type match struct {
	certainly bool // every value does, and none that is needed is missing
	// asWritten and ifRounded are like certainly, each for one reading of the numbers.
	asWritten, ifRounded bool
	possibly             bool   // for each condition some value does, or is in doubt
	selected             bool   // like possibly, but an optional value may be missing
	unmet                string // the first that is not certainly met
}

func meets(ctx context.Context, req Request, conditions []Condition) (match, error) {
	all := match{asWritten: true, ifRounded: true, possibly: true, selected: true}
	for _, c := range conditions {
		found, err := c.test(ctx, req)
		if err != nil {
			return match{}, err
		}
		mayBeMet := found.has(^unmet)
		all.possibly = all.possibly && mayBeMet
		all.selected = all.selected && (mayBeMet || found == 0)
		all.asWritten = all.asWritten && !found.has(unmet|inDoubt|metOnlyIfRounded)
		all.ifRounded = all.ifRounded && !found.has(unmet|inDoubt|metOnlyAsWritten)
		if found.has(^met) {
			all.unmet = cmp.Or(all.unmet, c.demand)
		}
		if !all.selected {
			break
		}
	}
	all.certainly = all.asWritten && all.ifRounded
	return all, nil
}
