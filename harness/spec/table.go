package spec

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
)

// Value is one form that a spec's value takes: how to read it and how to
// describe it. After a fault, read reports it and returns anything.
type Value[V any] struct {
	read   func(*decoder, *yaml.Node) V
	schema func() *Schema
}

// Key is one row of a table: a key of a map that fills in a T.
type Key[T any] struct {
	name, doc string
	read      func(*decoder, *yaml.Node, *T)
	schema    func() *Schema
}

// Field makes a row whose value is given to set.
func Field[T, V any](name, doc string, v Value[V], set func(*T, V)) Key[T] {
	return Key[T]{name, doc, func(d *decoder, n *yaml.Node, t *T) { set(t, v.read(d, n)) }, v.schema}
}

// Table is a map with fixed keys.
type Table[T any] struct {
	What  string
	Start T // the defaults
	Keys  []Key[T]
	// OneOf is how many of the first keys exclude each other; one is required.
	OneOf int
	// OrText is set where a map may be text that YAML misread.
	OrText bool
}

func (t *Table[T]) names() []string {
	names := make([]string, len(t.Keys))
	for i, k := range t.Keys {
		names[i] = k.name
	}
	return names
}

// index finds a pair's row, or reports the key as unknown.
func (t *Table[T]) index(d *decoder, p pair) int {
	i := slices.IndexFunc(t.Keys, func(k Key[T]) bool { return k.name == p.name })
	if i < 0 {
		fix := Suggest(p.name, t.names())
		if t.OrText {
			fix = "if this is text, put it in quotes, since YAML reads `a: b` as a map; otherwise " + fix
		} else if home := d.grammar.homeOf(p.name); home != "" {
			fix = fmt.Sprintf("%q belongs %s; check the indentation", p.name, home)
		}
		d.fail(p.key, fix, "unknown key %q in %s", clip(p.key.Value), t.What)
	}
	return i
}

func (t *Table[T]) fill(d *decoder, n *yaml.Node, pairs []pair) T {
	out, chosen, before := t.Start, "", d.faults
	for _, p := range pairs {
		i := t.index(d, p)
		switch {
		case i < 0:
			continue
		case i < t.OneOf && chosen != "":
			d.fail(p.key, "give each its own list item, starting with `- `", "%s cannot have both %q and %q", t.What, chosen, p.name)
		case i < t.OneOf:
			chosen = p.name
		}
		t.Keys[i].read(d, p.value, &out)
	}
	if t.OneOf > 0 && chosen == "" && d.faults == before && n.Kind == yaml.MappingNode {
		d.fail(n, Suggest("", t.names()[:t.OneOf]), "%s lacks a key", t.What)
	}
	return out
}

func (t *Table[T]) read(d *decoder, n *yaml.Node) T {
	return t.fill(d, n, d.pairs(n, t.What, keyName))
}

func (t *Table[T]) schema() *Schema {
	s := &Schema{Type: "object", Properties: map[string]*Schema{}, AdditionalProperties: false}
	for i, k := range t.Keys {
		property := k.schema()
		property.Description = k.doc
		s.Properties[k.name] = property
		if i < t.OneOf {
			s.OneOf = append(s.OneOf, &Schema{Required: []string{k.name}})
		}
	}
	if len(s.OneOf) > 0 { // a merge key may bring the required one
		s.AnyOf, s.OneOf = []*Schema{{OneOf: s.OneOf}, {Required: []string{"<<"}}}, nil
	}
	s.Properties["<<"] = &Schema{Description: "A YAML merge key."}
	return s
}

func (t *Table[T]) value() Value[T] { return Value[T]{t.read, t.schema} }

// OrShort lets the value of the table's first key stand for the whole map.
func (t *Table[T]) OrShort() Value[T] {
	return either(Value[T]{func(d *decoder, n *yaml.Node) T {
		out := t.Start
		t.Keys[0].read(d, n, &out)
		return out
	}, t.Keys[0].schema}, t.value())
}

// Or reads a map by the table, and anything else as the short value.
func (t *Table[T]) Or(short Value[T]) Value[T] {
	return either(Value[T]{func(d *decoder, n *yaml.Node) T {
		if !slices.Contains(t.names(), n.Value) {
			return short.read(d, n)
		}
		d.fail(n, fmt.Sprintf("write %s: {%s: ...}", t.What, n.Value), "%s needs a value", n.Value)
		return t.Start
	}, short.schema}, t.value())
}

// either reads a map in the long form and anything else in the short one.
func either[V any](short, long Value[V]) Value[V] {
	return Value[V]{
		func(d *decoder, n *yaml.Node) V {
			if n.Kind == yaml.MappingNode {
				return long.read(d, n)
			}
			return short.read(d, n)
		},
		func() *Schema { return &Schema{AnyOf: []*Schema{short.schema(), long.schema()}} },
	}
}

// ListOf reads a list, or one item that stands alone.
func ListOf[V any](item Value[V]) Value[[]V] {
	return Value[[]V]{
		func(d *decoder, n *yaml.Node) []V {
			nodes := items(n)
			if len(nodes) == 0 || isNull(n) && n.Value == "" {
				d.fail(n, "add an item or remove the key", "the list is empty")
				return nil
			}
			list := make([]V, len(nodes))
			for i, node := range nodes {
				list[i] = item.read(d, resolve(node))
			}
			return list
		},
		func() *Schema {
			return &Schema{AnyOf: []*Schema{item.schema(), {Type: "array", Items: item.schema(), MinItems: 1}}}
		},
	}
}

// mapOf reads a map whose keys the user chooses.
func mapOf[K, V any](what string, name Value[K], item Value[V]) Value[[]Entry[K, V]] {
	return Value[[]Entry[K, V]]{
		func(d *decoder, n *yaml.Node) []Entry[K, V] {
			var entries []Entry[K, V]
			for _, p := range d.pairs(n, what, asWritten) {
				entries = append(entries, Entry[K, V]{name.read(d, p.key), item.read(d, p.value)})
			}
			return entries
		},
		func() *Schema { return &Schema{Type: "object", AdditionalProperties: item.schema()} },
	}
}

// refine derives a value from another, which it checks only if that one was sound.
func refine[A, B any](from Value[A], convert func(*decoder, *yaml.Node, A) B) Value[B] {
	return Value[B]{func(d *decoder, n *yaml.Node) B {
		before := d.faults
		a := from.read(d, n)
		if d.faults > before {
			var zero B
			return zero
		}
		return convert(d, n, a)
	}, from.schema}
}

// Convert derives a value from another by a function that may give a *Fault.
func Convert[A, B any](from Value[A], convert func(A) (B, error)) Value[B] {
	return refine(from, func(d *decoder, n *yaml.Node, a A) B {
		b, err := convert(a)
		d.report(n, err)
		return b
	})
}

// describedAs gives a value a narrower schema.
func (v Value[V]) describedAs(schema func() *Schema) Value[V] {
	return Value[V]{v.read, schema}
}
