package match

import "slices"

// maxSample is how much of a line is kept to show in a finding.
const maxSample = 300

// Rules are the expectations on the whole output.
type Rules struct {
	// Groups match in order. The patterns of one group match in any order.
	Groups      [][]*Pattern
	Exact       bool
	Never, Once []*Pattern
}

// Hits counts lines and keeps the start of the first.
type Hits struct {
	Count int
	First string
}

func (h *Hits) add(line []byte) {
	h.Count++
	if h.Count == 1 {
		h.First = string(line[:min(len(line), maxSample)])
	}
}

// Expect checks lines against rules.
type Expect struct {
	rules       Rules
	done        int
	never, once []Hits
	extra       Hits

	// current is the unfinished group, once a line has been offered to it.
	current *assignment
}

// NewExpect starts checking an output.
func NewExpect(rules Rules) *Expect {
	return &Expect{rules: rules, never: make([]Hits, len(rules.Never)), once: make([]Hits, len(rules.Once))}
}

// Tally is how far an output has met its rules.
type Tally struct {
	// Done is how many groups have matched in full, and Missing lists the items
	// of the next that have no line.
	Done    int
	Missing []int
	// Never and Once have the hits of each rule, and Extra the lines that Exact forbids.
	Never, Once []Hits
	Extra       Hits
}

// Tally gives the state so far.
func (e *Expect) Tally() Tally { return Tally{e.done, e.missing(), e.never, e.once, e.extra} }

func (e *Expect) missing() []int {
	if e.group() == nil {
		return nil
	}
	return e.assignment().missing()
}

func (e *Expect) assignment() *assignment {
	if e.current == nil {
		e.current = newAssignment(e.group())
	}
	return e.current
}

func (e *Expect) group() []*Pattern {
	if e.done == len(e.rules.Groups) {
		return nil
	}
	return e.rules.Groups[e.done]
}

// block takes whole lines.
func (e *Expect) block(block []byte, from Stream) {
	count(e.rules.Never, e.never, block, from)
	count(e.rules.Once, e.once, block, from)
	for len(block) > 0 && (e.rules.Exact || e.group() != nil) {
		var line []byte
		if group := e.group(); len(group) == 1 && !e.rules.Exact {
			if !group[0].reads(from) {
				return
			}
			var found bool
			_, block, found = group[0].find(block)
			if found {
				e.done, e.current = e.done+1, nil
			}
			continue
		}
		line, block = cutLine(block)
		e.place(line, func(p *Pattern) bool { return p.reads(from) && p.Match(line) })
	}
}

func count(patterns []*Pattern, hits []Hits, block []byte, from Stream) {
	for i, p := range patterns {
		if !p.reads(from) {
			continue
		}
		for line, rest, found := p.find(block); found; line, rest, found = p.find(rest) {
			hits[i].add(line)
		}
	}
}

// scans starts a scan for each pattern that a long line could still serve.
func (e *Expect) scans() map[*Pattern]*scan {
	scans := map[*Pattern]*scan{}
	for _, p := range slices.Concat(e.rules.Never, e.rules.Once, slices.Concat(e.rules.Groups[e.done:]...)) {
		scans[p] = newScan(p)
	}
	return scans
}

// long takes a long line by its start and its finished scans.
func (e *Expect) long(start []byte, scans map[*Pattern]*scan, from Stream) {
	matches := func(p *Pattern) bool { return p.reads(from) && scans[p].end >= 0 }
	tally := func(patterns []*Pattern, hits []Hits) {
		for i, p := range patterns {
			if matches(p) {
				hits[i].add(start)
			}
		}
	}
	tally(e.rules.Never, e.never)
	tally(e.rules.Once, e.once)
	e.place(start, matches)
}

// place offers a line to the current group.
func (e *Expect) place(line []byte, matches func(*Pattern) bool) {
	if e.rules.Exact && len(line) == 0 {
		return
	}
	switch {
	case e.group() != nil && e.assignment().offer(matches):
		if e.current.open == 0 {
			e.done, e.current = e.done+1, nil
		}
	case e.rules.Exact:
		e.extra.add(line)
	}
}
