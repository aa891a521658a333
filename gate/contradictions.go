package gate

import (
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
)

// contradictionIn finds conditions on one path that no call could meet together. It leaves
// out the paths into lists, where each condition may be met by another element.
func contradictionIn(conditions []Condition) error {
	var paths []string
	byPath := map[string][]Condition{}
	for _, c := range conditions {
		if c.judge == nil || slices.Contains(c.path.steps, "") {
			continue
		}
		where := c.path.String()
		if byPath[where] == nil {
			paths = append(paths, where)
		}
		byPath[where] = append(byPath[where], c)
	}
	for _, where := range paths {
		group := byPath[where]
		if err := contradictionOnOneValue(group); err != nil {
			return atLine(group[len(group)-1].line, err)
		}
	}
	return nil
}

func contradictionOnOneValue(conditions []Condition) error {
	var earlier []bound
	for _, c := range conditions {
		if c.bound == nil {
			continue
		}
		b := *c.bound
		if c.negated {
			b = b.complement()
		}
		if slices.ContainsFunc(earlier, b.excludes) {
			return fmt.Errorf("no number is within the range of %s", c.path)
		}
		earlier = append(earlier, b)
	}

	listing := slices.IndexFunc(conditions, func(c Condition) bool { return c.choices != nil && !c.negated })
	if listing < 0 {
		return nil
	}
	mayMeetAll := func(choice data.Value) bool {
		return !slices.ContainsFunc(conditions, func(c Condition) bool { return c.judge != nil && c.judge(&choice) == unmet })
	}
	if !slices.ContainsFunc(conditions[listing].choices, mayMeetAll) {
		return fmt.Errorf("no value of %s meets all its conditions; for alternatives, list them in one", conditions[listing].path)
	}
	return nil
}
