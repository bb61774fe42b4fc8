package spec

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// MaxPorts is how many a case may name.
const MaxPorts = 16

// standInPorts count down from that of $PORT, so that a number tells which it is.
func standInPorts() (ports [MaxPorts]int) {
	for i := range ports {
		ports[i] = maxPort - 1 - i
	}
	return ports
}

// portNames gives the names as they are written, since they must be known before any other key is read.
func portNames(n *yaml.Node) (names []string) {
	if n == nil {
		return nil
	}
	for _, item := range items(n) {
		names = append(names, resolve(item).Value)
	}
	return names[:min(len(names), MaxPorts)]
}

var portsValue = refine(ListOf(node(someScalar)), func(d *decoder, n *yaml.Node, nodes []*yaml.Node) (names []string) {
	if len(nodes) > MaxPorts {
		d.fail(n, "name fewer", "a case can have at most %d ports", MaxPorts)
		return nil
	}
	for _, item := range nodes {
		switch name := item.Value; {
		case name == "" || identifier(name) != name || name != strings.ToUpper(name):
			d.fail(item, "write a name in capitals, such as DB; sigtest picks the number", "%q cannot name a port", clip(name))
		case d.own[name] != nil || slices.Contains(slices.Concat(names, builtins, []string{"PWD", "TMPDIR"}), name):
			d.fail(item, "choose another name", "$%s is already a variable of the case", name)
		}
		names = append(names, item.Value)
	}
	return names
})

// ownPort gives the port that a number stands for, in a text that has variables of the Runtime.
func ownPort(t Text, number int) (port Port, found bool) {
	for _, p := range t.parts {
		if (p.variable == "PORT" || p.port > 0) && number == maxPort-p.port {
			return Port{Own: p.port, name: p.variable}, true
		}
	}
	return port, false
}
