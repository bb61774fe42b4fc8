package match

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// Invisible are the characters that no matcher may ask for. Line breaks and
// escapes are removed before matching, and a backspace is YAML's reading of "\b".
const Invisible = "\n\r\x1b\b"

// Possible reports whether any line could match the pattern.
func (p *Pattern) Possible() bool {
	if p.kind != Regex {
		return !strings.ContainsAny(string(p.literal), Invisible)
	}
	tree, _ := syntax.Parse(p.re.String(), syntax.Perl) // It has compiled.
	return possible(tree)
}

func possible(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpNoMatch:
		return false
	case syntax.OpLiteral:
		return !strings.ContainsAny(string(re.Rune), Invisible)
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			for r := bounds[0]; r <= bounds[1]; r++ {
				if !strings.ContainsRune(Invisible, r) {
					return true
				}
			}
		}
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, possible)
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !possible(sub) }) && !textOutsideAnchors(re.Sub)
	case syntax.OpCapture, syntax.OpPlus:
		return possible(re.Sub[0])
	case syntax.OpRepeat:
		return re.Min == 0 || possible(re.Sub[0])
	}
	return true
}

// textOutsideAnchors finds text before a ^ or after a $, as in `costs $5`.
func textOutsideAnchors(sequence []*syntax.Regexp) bool {
	var afterText, afterEnd bool
	for _, re := range sequence {
		switch re.Op {
		case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			if afterEnd {
				return true
			}
			afterText = true
		case syntax.OpBeginText, syntax.OpBeginLine:
			if afterText {
				return true
			}
		case syntax.OpEndText, syntax.OpEndLine:
			afterEnd = true
		}
	}
	return false
}
