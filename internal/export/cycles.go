package export

import "slices"

// cycles gives two definitions the same number if each leads to the other. They are the strongly
// connected components, by Kosaraju's two walks.
func cycles(root *definition) map[*definition]int {
	var finished []*definition
	referrers := map[*definition][]*definition{}
	isVisited := map[*definition]bool{}
	var visit func(d *definition)
	visit = func(d *definition) {
		if isVisited[d] {
			return
		}
		isVisited[d] = true
		for _, target := range d.refersTo {
			referrers[target] = append(referrers[target], d)
			visit(target)
		}
		finished = append(finished, d)
	}
	visit(root)

	numbers := map[*definition]int{}
	var assign func(d *definition, number int)
	assign = func(d *definition, number int) {
		if _, isAssigned := numbers[d]; isAssigned {
			return
		}
		numbers[d] = number
		for _, referrer := range referrers[d] {
			assign(referrer, number)
		}
	}
	for number, d := range slices.Backward(finished) {
		assign(d, number)
	}
	return numbers
}
