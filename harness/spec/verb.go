package spec

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

// Verb is the key that names a step or a kind of wait, with all that a spec
// may write beside it.
type Verb struct {
	key     Key[draft]
	options []Option
	bare    Action // what the name alone means, if anything
}

// draft is a step whose keys are still being read.
type draft struct {
	Step
	options []func(Action) (Action, error)
}

// NewVerb makes a verb whose value becomes an action.
func NewVerb[V any](name, doc string, v Value[V], action func(V) Action) Verb {
	return Verb{key: Field(name, doc, v, func(s *draft, value V) { s.Action = action(value) })}
}

// BareVerb makes a verb that takes no value.
func BareVerb(name, doc string, action Action) Verb {
	return NewVerb(name, doc, nothing, func(bool) Action { return action }).Alone(action)
}

// Alone lets the verb's name stand for an action, with no value.
func (v Verb) Alone(action Action) Verb {
	v.bare = action
	read := v.key.read
	v.key.read = func(d *decoder, n *yaml.Node, s *draft) {
		if isNull(n) { // With a key such as timeout beside it, the name needs a colon.
			s.Action = action
		} else {
			read(d, n, s)
		}
	}
	schema := v.key.schema
	v.key.schema = func() *Schema { return &Schema{AnyOf: []*Schema{schema(), {Type: "null"}}} }
	return v
}

// With gives the verb keys that may stand beside it.
func (v Verb) With(options ...Option) Verb {
	v.options = options
	return v
}

// Option is a key that changes the action of one verb.
type Option func(verb string) Key[draft]

// NewOption makes one for the actions of type A.
func NewOption[V any, A Action](name, doc string, v Value[V], set func(*A, V)) Option {
	return NewVariant(name, doc, v, func(action A, value V) Action {
		set(&action, value)
		return action
	})
}

// NewVariant makes an option that turns an action of type A into another.
func NewVariant[V any, A Action](name, doc string, v Value[V], vary func(A, V) Action) Option {
	return func(verb string) Key[draft] {
		return Field(name, "With "+verb+": "+doc, v, func(s *draft, value V) {
			s.options = append(s.options, func(action Action) (Action, error) {
				own, ok := action.(A)
				if !ok {
					return action, Faultf("remove it", "`%s` goes with %s", name, verb)
				}
				return vary(own, value), nil
			})
		})
	}
}

func verbTable(what string, verbs []Verb) *Table[draft] {
	t := &Table[draft]{What: what, OneOf: len(verbs)}
	for _, v := range verbs {
		t.Keys = append(t.Keys, v.key)
	}
	for _, v := range verbs {
		for _, option := range v.options {
			t.Keys = append(t.Keys, option(v.key.name))
		}
	}
	return t
}

// finish applies the options, which may have come before the verb.
func (s draft) finish() (step Step, err error) {
	for _, apply := range s.options {
		if s.Action, err = apply(s.Action); err != nil {
			return s.Step, err
		}
	}
	if checker, ok := s.Action.(Checker); ok {
		err = checker.Check()
	}
	return s.Step, err
}

// AnyOf reads a map that has one of the verbs. Text alone is the first verb's value.
func AnyOf(what string, verbs []Verb) Value[Action] {
	t := verbTable(what, verbs)
	t.OrText = true
	return Convert(t.OrShort(), func(s draft) (Action, error) {
		step, err := s.finish()
		return step.Action, err
	})
}

func stepTable(verbs []Verb) *Table[draft] {
	t := verbTable("a step", verbs)
	t.Keys = append(t.Keys,
		Field("timeout", "This step's own limit.", limitValue, func(s *draft, v Limit) { s.Timeout = v.Length }),
		Field("optional", "With a stimulus: skip the case, and do not fail it, if the target has already ended. With hold: if the server closes the connection.",
			BoolValue, func(s *draft, v bool) { s.Optional = v }))
	return t
}

func stepValue(verbs []Verb, table *Table[draft]) Value[Step] {
	return refine(either(bareStep(verbs), table.value()), func(d *decoder, n *yaml.Node, s draft) Step {
		step, err := s.finish()
		d.report(n, err)
		if step.Optional && !step.IsStimulus() && !step.Action.Traits().Skippable {
			d.fail(n, "remove it", "`optional` goes with a stimulus or hold")
		}
		step.Line = n.Line
		return step
	})
}

func bareStep(verbs []Verb) Value[draft] {
	var names []string
	actions := map[string]Action{}
	for _, v := range verbs {
		if v.bare != nil {
			names = append(names, v.key.name)
			actions[v.key.name] = v.bare
		}
	}
	return refine(word, func(d *decoder, n *yaml.Node, t Text) draft {
		if actions[t.value] == nil {
			fix := "write a step as `name: value`, with a space after the colon"
			if near := nearest(t.shown, names); near != "" {
				fix = fmt.Sprintf("did you mean %q?", near)
			}
			d.fail(n, fix, "unknown step %q", t.shown)
		}
		return draft{Step: Step{Action: actions[t.value]}}
	}).describedAs(func() *Schema { return &Schema{Enum: names} })
}

// nothing is the value of a step that takes none.
var nothing = Value[bool]{func(d *decoder, n *yaml.Node) bool {
	if truth, _ := parseBool(n.Value); !truth {
		d.fail(n, "write the step's name alone", "this step takes no value")
	}
	return true
}, func() *Schema { return &Schema{Type: "boolean"} }}
