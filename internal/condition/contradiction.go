package condition

import (
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
)

// FindContradiction finds tests of one path that no call could meet together, and returns the
// index of the last of them. It leaves out the paths into lists, where each test may be met by
// another element.
func FindContradiction(tests []Test) (last int, err error) {
	var paths []string
	testsOf := map[string][]Test{}
	lastOf := map[string]int{}
	for i, test := range tests {
		if !test.judgesWhatItReads() || slices.Contains(test.Reads.Steps, data.EveryElement) {
			continue
		}
		path := test.Reads.String()
		if testsOf[path] == nil {
			paths = append(paths, path)
		}
		testsOf[path] = append(testsOf[path], test)
		lastOf[path] = i
	}
	for _, path := range paths {
		if err := CheckOneValueCanMeet(testsOf[path]); err != nil {
			return lastOf[path], err
		}
	}
	return 0, nil
}

// judgesWhatItReads reports whether [Test.Judge] takes the values at Reads.
func (t *Test) judgesWhatItReads() bool {
	return t.judge != nil && slices.Equal(t.walk.Steps, t.Reads.Steps)
}

// CheckOneValueCanMeet returns an error if no one value could meet all the tests.
func CheckOneValueCanMeet(tests []Test) error {
	if err := checkRange(tests); err != nil {
		return err
	}
	return checkChoices(tests)
}

func checkRange(tests []Test) error {
	var earlier []bound
	for _, test := range tests {
		if test.bound == nil {
			continue
		}
		b := *test.bound
		if test.Negated {
			b = b.complement()
		}
		if slices.ContainsFunc(earlier, b.excludes) {
			return fmt.Errorf("no number is within the range of %s", test.Reads)
		}
		earlier = append(earlier, b)
	}
	return nil
}

// checkChoices tries each choice of the first test that lists what it takes.
func checkChoices(tests []Test) error {
	first := slices.IndexFunc(tests, func(t Test) bool { return t.Choices != nil && !t.Negated })
	if first < 0 {
		return nil
	}
	for _, choice := range tests[first].Choices {
		if mayMeetAll(&choice, tests) {
			return nil
		}
	}
	return fmt.Errorf("no value of %s meets all its conditions; for alternatives, list them in one", tests[first].Reads)
}

func mayMeetAll(v *data.Value, tests []Test) bool {
	for _, test := range tests {
		if test.judgesWhatItReads() && test.Judge(v) == Unmet {
			return false
		}
	}
	return true
}
