package spec

import (
	"gopkg.in/yaml.v3"
)

// Sizes are in bytes of text, with a charge for each node.
const (
	nodeSize = 32
	// maxExpanded limits a file with its aliases written out. It admits any
	// file of 100,000 ordinary cases.
	maxExpanded = 256 << 20
	// maxWork limits all its cases together, with defaults and variables written out.
	maxWork = 512 << 20
)

// sizer measures nodes as if their aliases were written out, without doing so.
type sizer map[*yaml.Node]int

func (s sizer) of(n *yaml.Node) int {
	n = resolve(n)
	if n.Anchor != "" {
		if size, known := s[n]; known {
			return size
		}
		s[n] = maxExpanded + 1 // what a node that contains itself sees
	}
	size := nodeSize + len(n.Value)
	for _, child := range n.Content {
		size = min(size+s.of(child), maxExpanded+1)
	}
	if n.Anchor != "" {
		s[n] = size
	}
	return size
}

// worst finds the first of the innermost nodes that are too large.
func (s sizer) worst(n *yaml.Node) *yaml.Node {
	for _, child := range n.Content {
		if s.of(child) > maxExpanded {
			return s.worst(child)
		}
	}
	return n
}

// ofCase measures one combination of an outline.
func (s sizer) ofCase(o *outline) int {
	size := nodeSize * len(o.matrix)
	for _, pairs := range [][]pair{o.keys, o.env, o.expect} {
		for _, p := range pairs {
			if p.name != "matrix" && p.name != "env" && p.name != "expect" {
				size += nodeSize + s.of(p.value)
			}
		}
	}
	return size
}
