package match

import "slices"

// assignment gives each item of a group a line of its own. A line may fit
// several items, so this is a bipartite matching. Equal items share one slot,
// which keeps the cost of many of them in step with their number.
type assignment struct {
	slots []slot
	open  int // items that have no line
}

// slot is the items with one pattern.
type slot struct {
	pattern *Pattern
	items   []int
	// lines has, for each line that the slot holds, the slots which that line fits.
	lines [][]int
	// stuck is set once no line can be moved out of it, which then stays so.
	stuck bool
}

func newAssignment(group []*Pattern) *assignment {
	a := &assignment{open: len(group)}
	index := map[patternKey]int{}
	for item, p := range group {
		at, known := index[p.key()]
		if !known {
			at = len(a.slots)
			index[p.key()] = at
			a.slots = append(a.slots, slot{pattern: p})
		}
		a.slots[at].items = append(a.slots[at].items, item)
	}
	return a
}

// offer reports whether a line has found an item.
func (a *assignment) offer(matches func(*Pattern) bool) bool {
	var fits []int
	for at := range a.slots {
		if s := &a.slots[at]; !s.stuck && matches(s.pattern) {
			fits = append(fits, at)
		}
	}
	tried := map[int]bool{}
	if a.place(fits, tried) {
		a.open--
		return true
	}
	for at := range tried {
		a.slots[at].stuck = true
	}
	return false
}

// place puts a line into one of the slots that it fits, and moves earlier lines if it must.
func (a *assignment) place(fits []int, tried map[int]bool) bool {
	for _, at := range fits {
		if s := &a.slots[at]; len(s.lines) < len(s.items) {
			s.lines = append(s.lines, fits)
			return true
		}
	}
	for _, at := range fits {
		s := &a.slots[at]
		if tried[at] || s.stuck {
			continue
		}
		tried[at] = true
		for i, earlier := range slices.Backward(s.lines) {
			if a.place(earlier, tried) {
				s.lines[i] = fits
				return true
			}
		}
	}
	return false
}

func (a *assignment) missing() (items []int) {
	for _, s := range a.slots {
		items = append(items, s.items[len(s.lines):]...)
	}
	slices.Sort(items)
	return items
}
