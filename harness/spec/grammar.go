package spec

import "slices"

// Grammar reads specs whose steps are a given list of verbs.
type Grammar struct {
	files  *Table[top]
	cases  *Table[Case]
	steps  *Table[draft]
	expect *Table[Expect]
}

// NewGrammar makes one. ready reads the wait of a backend.
func NewGrammar(verbs []Verb, ready Value[Action]) *Grammar {
	g := &Grammar{steps: stepTable(verbs), expect: expectTable}
	g.cases = caseTable(stepValue(verbs, g.steps), ready)
	g.files = fileTable(g.cases)
	return g
}

// homeOf says where a key belongs, for one that stands at the wrong depth.
func (g *Grammar) homeOf(name string) string {
	switch {
	case slices.Contains(g.cases.names(), name):
		return "in a case"
	case slices.Contains(g.expect.names(), name):
		return "under expect"
	case slices.Contains(g.steps.names(), name):
		return "in an item of steps"
	case slices.Contains(g.files.names(), name):
		return "at the top level"
	}
	return ""
}
