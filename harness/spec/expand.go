package spec

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// context is where a variable's value lands.
type context int

const (
	inText context = iota
	inRegex
	inGlob
)

// partSize is what each variable of the Runtime adds to a value's size in memory.
const partSize = 64

// maxNesting limits defaults within defaults.
const maxNesting = 16

// text reads a scalar and replaces its variables.
func (d *decoder) text(n *yaml.Node, in context) Text {
	raw, _ := d.scalar(n)
	return d.expand(n, raw, in, 0)
}

func (d *decoder) expand(n *yaml.Node, raw string, in context, depth int) Text {
	if !strings.Contains(raw, "$") {
		return Text{value: raw, shown: raw, Line: n.Line}
	}
	var b builder
	for raw != "" {
		var size int
		switch {
		case raw[0] == '$':
			size = d.reference(n, raw, in, depth, &b)
		case in == inRegex && raw[0] == '\\': // in a regex, \$ already is a literal $
			size = min(2, len(raw))
			b.literal(raw[:size])
		case strings.HasPrefix(raw, `\$`) && identifier(strings.TrimPrefix(raw[2:], "{")) != "":
			size = 2
			b.literal("$")
		default:
			size = strings.IndexAny(raw[1:], `$\`) + 1
			if size == 0 {
				size = len(raw)
			}
			b.literal(raw[:size])
		}
		raw = raw[size:]
	}
	return b.text(n.Line)
}

// reference takes the $ at the start of raw and returns how many bytes it used.
func (d *decoder) reference(n *yaml.Node, raw string, in context, depth int, b *builder) int {
	if strings.HasPrefix(raw, "$$") {
		b.literal("$$")
		return 2
	}
	rest, braced := strings.CutPrefix(raw[1:], "{")
	name := identifier(rest)
	rest = rest[len(name):]
	hasDefault := braced && strings.HasPrefix(rest, ":-")
	if name == "" || !d.isVariable(name) || braced && !hasDefault && !strings.HasPrefix(rest, "}") {
		b.literal("$")
		return 1
	}
	t, set := d.variable(n, name)
	switch {
	case hasDefault:
		end := closingBrace(rest)
		if end < 0 || depth > maxNesting {
			d.fail(n, "close it with }, and nest defaults less deeply", "the default of $%s does not end", clip(name))
			return len(raw)
		}
		if !set || t.value == "" {
			t = d.expand(n, rest[2:end], inText, depth+1)
		}
		rest = rest[end:]
	case !set:
		d.unsetVariable(n, name)
	}
	d.spent += len(t.value) + len(t.shown) + 1 + partSize*len(t.parts)
	if d.spent > 2*maxFileSize {
		d.fail(n, "use fewer or shorter variables", "variables make the case larger than %d MiB", maxFileSize>>20)
		return len(raw)
	}
	if braced {
		rest = rest[1:]
	}
	switch in {
	case inRegex:
		t = regexLiteral(t, b.text(0).value, rest)
	case inGlob:
		t = t.quoted(inGlob)
	}
	b.add(t)
	return len(raw) - len(rest)
}

// regexLiteral makes a value mean itself between two parts of a regex: no range
// within a class, and one unit before a repetition.
func regexLiteral(t Text, before, after string) Text {
	open := strings.LastIndexByte(before, '[')
	inClass := open > strings.LastIndexByte(before, ']') && !strings.HasSuffix(before[:open], `\`)
	repeated := after != "" && strings.Contains("*+?{", after[:1]) && !inClass
	if !repeated {
		return t.quoted(inRegex)
	}
	return Join(Text{value: "(?:"}, t.quoted(inRegex), Text{value: ")"})
}

// quote makes text mean itself in the context.
func (in context) quote(text string) string {
	switch in {
	case inRegex:
		text = strings.ToValidUTF8(text, "\uFFFD") // A regex takes any invalid byte for this.
		return strings.ReplaceAll(regexp.QuoteMeta(text), "-", `\-`)
	case inGlob:
		return globQuoter.Replace(text)
	}
	return text
}

func identifier(s string) string {
	for i := range len(s) {
		c := s[i]
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && c != '_' && (i == 0 || c < '0' || c > '9') {
			return s[:i]
		}
	}
	return s
}

// closingBrace finds the } that no { in s has opened.
func closingBrace(s string) int {
	open := 0
	for i := range len(s) {
		switch s[i] {
		case '{':
			open++
		case '}':
			open--
			if open < 0 {
				return i
			}
		}
	}
	return -1
}
