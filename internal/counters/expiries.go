package counters

// expiries is a [container/heap], with the first to expire on top.
type expiries []*counter

func (e *expiries) Len() int           { return len(*e) }
func (e *expiries) Less(i, j int) bool { return (*e)[i].expires < (*e)[j].expires }

func (e *expiries) Swap(i, j int) {
	s := *e
	s[i], s[j] = s[j], s[i]
	s[i].index = i
	s[j].index = j
}

func (e *expiries) Push(item any) {
	c := item.(*counter)
	c.index = len(*e)
	*e = append(*e, c)
}

func (e *expiries) Pop() any {
	last := len(*e) - 1
	c := (*e)[last]
	(*e)[last] = nil
	*e = (*e)[:last]
	return c
}
