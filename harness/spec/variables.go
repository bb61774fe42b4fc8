package spec

import (
	"os"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// Executable is the value of $SIGTEST.
var Executable = sync.OnceValue(func() string {
	path, _ := os.Executable()
	return path
})

// scope is the variables of the case that is being read.
type scope struct {
	own     map[string]*definition
	reading *definition
	name    string
	inExec  bool
	copies  bool // the case has `copy`
	ports   []string
	secrets Secrets
	// spent counts the bytes that variables have produced for the case.
	spent int
}

// definition is a matrix or env entry. It is expanded on first use, so entries
// may refer to each other in any order.
type definition struct {
	name       string
	node       *yaml.Node
	unset      bool
	outer      *definition // the matrix entry that an env entry hides
	busy, done bool
	text       Text
}

func (s *scope) define(name string, n *yaml.Node, unset bool) {
	if s.own == nil {
		s.own = map[string]*definition{}
	}
	s.own[name] = &definition{name: name, node: n, unset: unset, outer: s.own[name]}
}

var builtins = []string{"PORT", "TMP", "SPEC_DIR", "CASE", "SIGTEST", "PID"}

// OwnVariables are those that sigtest sets for every target, so none is ever inherited.
var OwnVariables = []string{"PORT", "TMP", "SPEC_DIR", "CASE", "SIGTEST", "PWD"}

// isVariable reports whether $name is replaced or stays as it is.
func (s *scope) isVariable(name string) bool {
	return s.own[name] != nil || name == strings.ToUpper(name) && name != strings.ToLower(name)
}

// variable gives a name's value and whether it is set.
func (d *decoder) variable(n *yaml.Node, name string) (Text, bool) {
	def := d.own[name]
	if d.reading != nil && d.reading.name == name {
		def = d.reading.outer // as in PATH: bin:$PATH
	}
	if def != nil {
		return d.evaluate(n, def), !def.unset
	}
	if i := slices.Index(d.ports, name); i >= 0 {
		return part{variable: name, port: i + 1}.alone(), true
	}
	switch name {
	case "PORT", "TMP":
		return runtimeVariable(name), true
	case "PID":
		return runtimeVariable(name), d.inExec && d.reading == nil
	case "PWD", "TMPDIR":
		if d.copies {
			return runtimeVariable(name), true
		}
	case "SPEC_DIR":
		return Literal(d.file.Dir), true
	case "CASE":
		return Literal(d.name), true
	case "SIGTEST":
		return Text{value: Executable(), shown: "sigtest"}, true
	}
	inherited, set := os.LookupEnv(name)
	d.secrets = d.secrets.with(name, inherited, shortestRead)
	return Text{value: inherited, shown: "$" + name}, set
}

func (d *decoder) evaluate(n *yaml.Node, def *definition) Text {
	switch {
	case def.busy:
		d.fail(n, "give one of them a value of its own", "$%s is defined by a variable that is defined by it", def.name)
	case !def.done && !def.unset:
		outer := d.reading
		d.reading, def.busy = def, true
		def.text = withoutNUL(d, def.node, d.text(def.node, inText))
		d.reading, def.busy, def.done = outer, false, true
	}
	return def.text
}

func (d *decoder) unsetVariable(n *yaml.Node, name string) {
	if name == "PID" {
		d.fail(n, `use it in an exec step, or write \$PID for the text itself`, "$PID is set only for exec and stop")
		return
	}
	fix := "set it under env, give a default as ${" + name + ":-value}, or write \\$" + name + " for the text itself"
	known := slices.Concat(builtins, d.ports)
	for own := range d.own {
		known = append(known, own)
	}
	slices.Sort(known)
	if near := nearest(name, known); near != "" && near != name {
		fix = "did you mean $" + near + "? Otherwise " + fix
	}
	d.failOnce(n, name, fix, "variable $"+clip(name)+" is not set")
}
