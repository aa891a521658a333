package textfile

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// udiffReach is how many changed lines udiff is sure to find exactly. Past its own bound on time, it
// reports all between the first changes and the last as replaced.
const udiffReach = 50

// changedLines returns the changes of whole lines that turn before into after. Where some lines
// are replaced by as many, each is a change of its own.
func changedLines(before, after string) []Change {
	var changes []Change
	for _, change := range joinAdjacent(diffLines(before, after)) {
		old := before[change.Start:change.End]
		if countLines(old) != countLines(change.New) {
			changes = append(changes, change)
			continue
		}
		newLines := slices.Collect(strings.Lines(change.New))
		at := change.Start
		for line := range strings.Lines(old) {
			if line != newLines[0] {
				changes = append(changes, Change{Start: at, End: at + len(line), New: newLines[0]})
			}
			newLines = newLines[1:]
			at += len(line)
		}
	}
	return changes
}

// joinAdjacent makes one change of each run of changes that touch.
func joinAdjacent(changes []Change) []Change {
	var joined []Change
	for len(changes) > 0 {
		run := changes[0]
		texts := []string{run.New}
		for len(texts) < len(changes) && changes[len(texts)].Start == run.End {
			next := changes[len(texts)]
			run.End = next.End
			texts = append(texts, next.New)
		}
		run.New = strings.Join(texts, "")
		joined = append(joined, run)
		changes = changes[len(texts):]
	}
	return joined
}

func countLines(text string) int {
	lines := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		lines++
	}
	return lines
}

// diffLines is udiff.Lines, also for many changes. It then compares only what lies between anchors,
// as patience diff does.
func diffLines(before, after string) []Change {
	changes := udiff.Lines(before, after)
	changed := 0
	for _, change := range changes {
		changed += countLines(before[change.Start:change.End]) + countLines(change.New)
	}
	if changed <= udiffReach {
		return changes
	}

	changes = nil
	var from anchor
	end := anchor{before: len(before), after: len(after)}
	for _, to := range append(longestInOrder(anchors(before, after)), end) {
		changes = append(changes, diffGap(before[from.before:to.before], after[from.after:to.after], from.before)...)
		from = to
	}
	return changes
}

// diffGap returns the changes for a part of a text that starts at an offset.
func diffGap(before, after string, offset int) []Change {
	if before == after {
		return nil
	}
	changes := udiff.Lines(before, after)
	for i := range changes {
		changes[i].Start += offset
		changes[i].End += offset
	}
	return changes
}

// An anchor is a line that each text has just once, as its offset in each.
type anchor struct{ before, after int }

// anchors returns them in the order of before.
func anchors(before, after string) []anchor {
	inBefore := offsetsOfLines(before)
	inAfter := offsetsOfLines(after)
	var found []anchor
	for line := range strings.Lines(before) {
		offset, isShared := inAfter[line]
		if isShared && offset != repeated && inBefore[line] != repeated {
			found = append(found, anchor{before: inBefore[line], after: offset})
		}
	}
	return found
}

// repeated stands for the offset of a line that has several.
const repeated = -1

func offsetsOfLines(text string) map[string]int {
	offsets := map[string]int{}
	at := 0
	for line := range strings.Lines(text) {
		if _, isKnown := offsets[line]; isKnown {
			offsets[line] = repeated
		} else {
			offsets[line] = at
		}
		at += len(line)
	}
	return offsets
}

// longestInOrder returns the most anchors that are in the order of both texts.
func longestInOrder(all []anchor) []anchor {
	var ends []int                    // ends[n] is the anchor with the lowest offset that ends a run of n+1
	previous := make([]int, len(all)) // in the longest run that each anchor ends
	for i, a := range all {
		n := sort.Search(len(ends), func(n int) bool { return all[ends[n]].after > a.after })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	if len(ends) == 0 {
		return nil
	}
	run := make([]anchor, len(ends))
	i := ends[len(ends)-1]
	for n := len(run) - 1; n >= 0; n-- {
		run[n] = all[i]
		i = previous[i]
	}
	return run
}
