package spec

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// Path names a file, or several if the spec has written *, ? or ** in it.
type Path struct {
	Text
	glob Text // empty unless it has one of those; a variable's own are behind backslashes
	// shellSyntax says that it has what a shell would expand and we take for plain text.
	shellSyntax bool
}

// GlobValue reads a Path.
var GlobValue = refine(PathValue, func(d *decoder, n *yaml.Node, t Text) Path {
	isGlob := strings.ContainsAny(n.Value, "*?")
	shellSyntax := braceList.MatchString(n.Value) || isGlob && characterRange.MatchString(n.Value)
	if !isGlob {
		return Path{Text: t, shellSyntax: shellSyntax}
	}
	return Path{t, d.text(n, inGlob), shellSyntax}
})

var (
	braceList      = regexp.MustCompile(`(^|[^$])\{[^{}]*,[^{}]*\}`)
	characterRange = regexp.MustCompile(`\[[^\]]*\w-\w[^\]]*\]`)
)

var globQuoter = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`)

// otherSyntax is an escape of ours, or else a character that only doublestar takes for syntax.
var otherSyntax = regexp.MustCompile(`\\[\\*?]|[\\\[\]{}]`)

// Glob gives the pattern for package doublestar, starting at the folder if it
// is relative. It reports false for a plain path.
func (p Path) Glob(rt Runtime, folder string) (string, bool) {
	if p.glob.IsEmpty() {
		return "", false
	}
	pattern := p.glob.Value(rt)
	if !strings.HasPrefix(pattern, "/") {
		pattern = globQuoter.Replace(folder) + "/" + pattern
	}
	pattern = otherSyntax.ReplaceAllStringFunc(pattern, func(found string) string { return `\` + found[len(found)-1:] })
	// To doublestar, a/** is also a itself, and **.tmp is only *.tmp.
	names := strings.Split(pattern, "/")
	for i, name := range names {
		if rest, deep := strings.CutPrefix(name, "**"); deep && (rest != "" || i == len(names)-1) {
			names[i] = "**/*" + rest
		}
	}
	return strings.Join(names, "/"), true
}
