package spec

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const useShell = "no shell runs the command, because it would take the signal; write sh -c '...' if you want one, or quote the text"

// Command is a program and its arguments.
type Command struct {
	Words []Text
	Line  int
}

// Args gives the words, of which the first is the program.
func (c Command) Args(rt Runtime) []string {
	args := make([]string, len(c.Words))
	for i, w := range c.Words {
		args[i] = w.Value(rt)
	}
	return args
}

// Program gives the first word for reports.
func (c Command) Program(rt Runtime) string { return c.Words[0].Shown(rt) }

// Shown gives the whole command for reports.
func (c Command) Shown(rt Runtime) string {
	shown := make([]string, len(c.Words))
	for i, w := range c.Words {
		shown[i] = w.Shown(rt)
		if shown[i] == "" || strings.ContainsAny(shown[i], " \t\n'\"|&;<>()") {
			shown[i] = ShellQuote(shown[i])
		}
	}
	return clip(strings.Join(shown, " "))
}

// Helper is a command that must exit 0, and what it must print.
type Helper struct {
	Command Command
	Output  Sequence
}

// HelperOutput reads what a helper must print.
var HelperOutput = refine(SequenceValue, func(d *decoder, n *yaml.Node, groups [][]Matcher) [][]Matcher {
	if slices.ContainsFunc(slices.Concat(groups...), func(m Matcher) bool { return m.From != "" }) {
		d.fail(n, "remove from, or redirect a stream with sh -c", "a helper's stdout and stderr are read together")
	}
	return groups
})

var helperForm = (&Table[Helper]{What: "exec", OneOf: 1, OrText: true, Keys: []Key[Helper]{
	Field("run", "The command, written like a case's run.", CommandValue, func(h *Helper, v Command) { h.Command = v }),
	Field("output", "Items that match lines of its output in this order.", HelperOutput, func(h *Helper, v [][]Matcher) { h.Output = v }),
}}).OrShort()

// HelperValue reads a Helper, in which $PID is the target.
var HelperValue = Value[Helper]{func(d *decoder, n *yaml.Node) Helper {
	d.inExec = true
	defer func() { d.inExec = false }()
	return helperForm.read(d, n)
}, helperForm.schema}

// CommandValue reads a list of words, or a string that is split by shell quoting.
var CommandValue = Value[Command]{
	func(d *decoder, n *yaml.Node) Command {
		before := d.faults
		var words []Text
		if n.Kind == yaml.SequenceNode {
			for _, item := range n.Content {
				words = append(words, d.text(resolve(item), inText))
			}
		} else if raw, ok := d.scalar(n); ok {
			words = d.split(n, raw)
		}
		if len(words) == 0 || words[0].value == "" {
			if d.faults == before {
				d.fail(n, "name a program and its arguments", "the command is empty")
			}
			return Command{}
		}
		for _, w := range words {
			withoutNUL(d, n, w)
		}
		return Command{words, n.Line}
	},
	func() *Schema {
		return &Schema{AnyOf: []*Schema{someScalar(), {Type: "array", Items: anyScalar(), MinItems: 1}}}
	},
}

// ShellQuote makes text one word for a shell, or for a spec's command string.
func ShellQuote(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/.:@%,"
	if text != "" && strings.Trim(text, safe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// split cuts a command string into words by shell quoting. It shares the
// spec's rule for variables, which no shell parser follows: most $ stay.
func (d *decoder) split(n *yaml.Node, raw string) []Text {
	var words []Text
	for raw = strings.TrimLeft(raw, " \t\n"); strings.TrimSpace(raw) != ""; raw = strings.TrimLeft(raw, " \t") {
		if rest, continued := strings.CutPrefix(raw, "\\\n"); continued {
			raw = rest
			continue
		}
		switch name := identifier(raw); {
		case raw[0] == '\n':
			d.fail(n, `end the line with \ to continue it, or write sh -c '...'`, "the command has more than one line")
			return nil
		case raw[0] == '#':
			d.fail(n, "move the comment out of the command, or quote the word", "a word of the command starts with #")
			return nil
		case strings.HasPrefix(raw, "‘") || strings.HasPrefix(raw, "“"):
			d.fail(n, `type a plain ' or ", or put the word in quotes`, "a word of the command starts with a curly quote")
			return nil
		case len(words) == 0 && name != "" && strings.HasPrefix(raw[len(name):], "="):
			d.fail(n, "set it under env, or write sh -c '...'", "the command starts by setting %s", clip(name))
			return nil
		}
		var b builder
		var ok bool
		raw, ok = d.shellWord(n, raw, &b)
		if !ok {
			return nil
		}
		words = append(words, b.text(n.Line))
	}
	return words
}

// shellWord reads one word and returns what follows it.
func (d *decoder) shellWord(n *yaml.Node, raw string, b *builder) (rest string, ok bool) {
	quoted := false       // inside double quotes
	var brace, comma bool // the parts of {a,b} seen so far
	for raw != "" {
		c, size := raw[0], 1
		switch {
		case c == '"':
			quoted = !quoted
		case c == '$':
			size = d.reference(n, raw, inText, 0, b)
		case c == '\\' && len(raw) > 1 && (!quoted || strings.IndexByte("$`\"\\\n", raw[1]) >= 0):
			size = 2
			if raw[1] != '\n' {
				b.literal(raw[1:2])
			}
		case quoted:
			b.literal(raw[:1])
		case c == '\'':
			inner, _, closed := strings.Cut(raw[1:], "'")
			if !closed {
				d.fail(n, "close the quote", "the command has an unclosed '")
				return "", false
			}
			b.literal(inner)
			size = len(inner) + 2
		case c == ' ' || c == '\t' || c == '\n':
			return raw, true
		case strings.HasPrefix(raw, "\u00a0"):
			d.fail(n, "put the word in quotes", "the command has a no-break space")
			return "", false
		case strings.IndexByte("|&;<>()`", c) >= 0:
			d.fail(n, useShell, "the command has the shell operator %q", string(c))
			return "", false
		case c == '}' && comma:
			d.fail(n, useShell, "the command has a shell brace list")
			return "", false
		default:
			brace = c == '{' || brace && c != '}'
			comma = brace && (comma || c == ',')
			b.literal(raw[:1])
		}
		raw = raw[size:]
	}
	if quoted {
		d.fail(n, "close the quote", `the command has an unclosed "`)
	}
	return "", !quoted
}
