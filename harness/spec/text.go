package spec

import (
	"strconv"
	"strings"
)

// Runtime holds the variables that have a value only once a case runs.
type Runtime struct {
	Port int
	// Ports are those that the case names, in its order.
	Ports [MaxPorts]int
	Tmp   string
	PID   int
	// Dir and TempDir are $PWD and $TMPDIR in a case that has its own.
	Dir, TempDir string
}

// standIn lets a value be checked before its case runs.
var standIn = Runtime{Port: maxPort, Ports: standInPorts(), Tmp: "/tmp/sigtest", PID: 1, Dir: "/tmp/sigtest-copy", TempDir: "/tmp/sigtest-temp"}

// Text is a value from a spec. Its variables have been replaced, except for
// those of the Runtime, which each use fills in.
type Text struct {
	Line int

	value, shown string // with stand-ins and names for the Runtime's variables
	parts        []part // nil unless it has such a variable
}

// part is a piece of a Text: fixed text, or a variable of the Runtime.
type part struct {
	value, shown string
	variable     string
	// port is the place of the variable among the case's `ports`, from 1.
	port int
	in   context
}

// Literal makes a Text that means itself.
func Literal(text string) Text { return Text{value: text, shown: text} }

// PortVariable is $PORT.
func PortVariable() Text { return runtimeVariable("PORT") }

// TmpVariable is $TMP.
func TmpVariable() Text { return runtimeVariable("TMP") }

func runtimeVariable(name string) Text { return part{variable: name}.alone() }

func (p part) alone() Text {
	p.shown = "$" + p.variable
	p.value = p.valueIn(standIn)
	return Text{value: p.value, shown: p.shown, parts: []part{p}}
}

// Join puts texts together.
func Join(texts ...Text) Text {
	var b builder
	for _, t := range texts {
		b.add(t)
	}
	return b.text(0)
}

// IsEmpty reports whether the text is empty, or was not given.
func (t Text) IsEmpty() bool { return t.value == "" }

// Value gives the text itself.
func (t Text) Value(rt Runtime) string {
	if t.parts == nil {
		return t.value
	}
	var b strings.Builder
	for _, p := range t.parts {
		b.WriteString(p.valueIn(rt))
	}
	return b.String()
}

// Shown gives the text for reports. It keeps $NAME where a value came from the
// inherited environment, which may hold secrets.
func (t Text) Shown(rt Runtime) string {
	if t.parts == nil {
		return t.shown
	}
	var b strings.Builder
	for _, p := range t.parts {
		known := (p.variable == "PORT" || p.port > 0) && rt.Port != 0 || p.variable == "PID" && rt.PID != 0
		if known && p.shown != "" {
			b.WriteString(p.valueIn(rt))
		} else {
			b.WriteString(p.shown)
		}
	}
	return b.String()
}

// Quoted gives Shown in double quotes, and short enough for a message.
func (t Text) Quoted(rt Runtime) string { return strconv.Quote(clip(t.Shown(rt))) }

func (p part) valueIn(rt Runtime) string {
	if p.port > 0 {
		return strconv.Itoa(rt.Ports[p.port-1])
	}
	switch p.variable {
	case "PORT":
		return strconv.Itoa(rt.Port)
	case "PID":
		return strconv.Itoa(rt.PID)
	case "TMP":
		return p.in.quote(rt.Tmp)
	case "PWD":
		return p.in.quote(rt.Dir)
	case "TMPDIR":
		return p.in.quote(rt.TempDir)
	}
	return p.value
}

// quoted makes the text mean itself in the context.
func (t Text) quoted(in context) Text {
	var b builder
	for _, p := range t.pieces() {
		p.value, p.in = in.quote(p.value), in
		b.addPart(p)
	}
	return b.text(t.Line)
}

// pieces gives the parts, of which a fixed text has one.
func (t Text) pieces() []part {
	if t.parts == nil {
		return []part{{value: t.value, shown: t.shown}}
	}
	return t.parts
}

// builder makes a Text from pieces.
type builder struct {
	parts        []part
	value, shown strings.Builder // the fixed text since the last of parts
}

func (b *builder) literal(s string) { b.addPart(part{value: s, shown: s}) }

func (b *builder) add(t Text) {
	for _, p := range t.pieces() {
		b.addPart(p)
	}
}

func (b *builder) addPart(p part) {
	if p.variable == "" {
		b.value.WriteString(p.value)
		b.shown.WriteString(p.shown)
		return
	}
	b.parts = append(b.parts, b.fixed(), p)
	b.value.Reset()
	b.shown.Reset()
}

func (b *builder) fixed() part { return part{value: b.value.String(), shown: b.shown.String()} }

func (b *builder) text(line int) Text {
	if b.parts == nil {
		return Text{Line: line, value: b.value.String(), shown: b.shown.String()}
	}
	t := Text{Line: line, parts: append(b.parts, b.fixed())}
	t.value, t.shown = t.Value(standIn), t.Shown(Runtime{})
	return t
}
