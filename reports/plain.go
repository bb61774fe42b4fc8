// Package reports turns results into text for people and for CI systems.
//
// Nothing here is parsed or compiled at package init, since the binary also
// starts as each worker's supervisor.
package reports

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain makes one line of untrusted text safe to print on a terminal or in a CI
// log. What either would act on is shown as an escape, such as \x1b.
func Plain(s string) string {
	return guardStart(visible(s))
}

// visible is Plain for text that does not start a line, so that the common
// "::1" of an access log can stay as it is.
func visible(s string) string {
	return guardBrackets(escapeControls(s))
}

func escapeControls(s string) string {
	i := 0
	for i < len(s) && s[i] >= ' ' && s[i] <= '~' {
		i++
	}
	if i == len(s) {
		return s
	}
	b := append(make([]byte, 0, len(s)+16), s[:i]...)
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == '\t':
			b = append(b, "    "...)
		case r == '\n':
			b = append(b, `\n`...)
		case r == '\r':
			b = append(b, `\r`...)
		case size == 1 && (r == utf8.RuneError || hidden(r)):
			b = fmt.Appendf(b, `\x%02x`, s[i])
		case hidden(r) && r > 0xffff:
			b = fmt.Appendf(b, `\U%08x`, r)
		case hidden(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = append(b, s[i:i+size]...)
		}
		i += size
	}
	return string(b)
}

// hidden reports whether r is acted on and not shown, or is forbidden in XML.
func hidden(r rune) bool {
	switch {
	case r < 0xa0:
		return unicode.IsControl(r)
	case r == '\u200c' || r == '\u200d': // emoji and Persian need the joiners
		return false
	}
	return r == 0xfffe || r == 0xffff || unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)
}

// guardBrackets breaks ##[, ##vso[ and ##teamcity[, which GitHub, Azure and
// TeamCity obey anywhere in a line.
func guardBrackets(s string) string {
	if !strings.Contains(s, "##") {
		return s
	}
	var b strings.Builder
	for _, part := range strings.SplitAfter(s, "[") {
		before, found := strings.CutSuffix(part, "[")
		if found && strings.HasSuffix(strings.TrimRightFunc(before, unicode.IsLetter), "##") {
			part = before + `\[`
		}
		b.WriteString(part)
	}
	return b.String()
}

// guardStart breaks a leading ::, which GitHub obeys even after blanks.
func guardStart(s string) string {
	rest := strings.TrimLeftFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Mn)
	})
	if !strings.HasPrefix(rest, "::") {
		return s
	}
	return s[:len(s)-len(rest)] + `\` + rest
}
