package point

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// Point is the moment just before or just after one call.
type Point struct {
	After bool
	// Process and Glob are patterns, and match anything if they are empty.
	Process string
	Family  Family
	Glob    string
	// Nth counts from 1 among the calls that match. After a call, only those that succeeded count.
	Nth int
}

func (p Point) String() string {
	text := "before "
	if p.After {
		text = "after "
	}
	if p.Process != "" {
		text += p.Process + "/"
	}
	text += string(p.Family)
	if p.Glob != "" {
		text += " " + p.Glob
	}
	return text + " @" + strconv.Itoa(p.Nth)
}

// UnknownFamily is the error for a name that is not in Families.
type UnknownFamily string

func (name UnknownFamily) Error() string { return fmt.Sprintf("unknown call %q", string(name)) }

// Parse reads `[before|after] [PROCESS/]CALL [GLOB] [@N]`.
func Parse(text string) (Point, error) {
	p := Point{Nth: 1}
	words := strings.Fields(text)
	if len(words) > 0 && (strings.EqualFold(words[0], "before") || strings.EqualFold(words[0], "after")) {
		p.After, words = strings.EqualFold(words[0], "after"), words[1:]
	}
	if last := len(words) - 1; last > 0 && strings.HasPrefix(words[last], "@") {
		n, err := strconv.Atoi(words[last][1:])
		if err != nil || n < 1 {
			return p, fmt.Errorf("%q is not a count from @1 up", words[last])
		}
		p.Nth, words = n, words[:last]
	}
	if len(words) == 0 {
		return p, errors.New("the point names no call")
	}
	process, family := path.Split(words[0])
	p.Process, p.Family, p.Glob = strings.TrimSuffix(process, "/"), Family(strings.ToLower(family)), strings.Join(words[1:], " ")
	switch {
	case !slices.Contains(Families, p.Family):
		return p, UnknownFamily(family)
	case strings.Contains(p.Process, "/"):
		return p, fmt.Errorf("%q is a path, and a process goes by its program's base name", p.Process)
	case !doublestar.ValidatePattern(p.Glob) || !doublestar.ValidatePattern(p.Process):
		return p, errors.New("the point has a [ or { that is never closed")
	case p.After && p.Family == Exit:
		return p, errors.New("nothing comes after exit")
	}
	return p, nil
}

// longestName is where the kernel cuts the name of a process.
const longestName = 15

// Concerns reports whether the point could be at a call of this process and family.
func (p Point) Concerns(process string, family Family) bool {
	cut := len(process) == longestName && strings.HasPrefix(p.Process, process)
	return p.Family == family && (p.Process == "" || cut || matches(p.Process, process))
}

// Matches reports whether a call counts toward the point. A glob is held
// against each whole path, its base name, and the way to it from dir.
func (p Point) Matches(c *Call, dir string) bool {
	if !p.Concerns(c.Process, c.Family) || p.After && !c.Succeeded() {
		return false
	}
	glob := strings.TrimPrefix(p.Glob, "./")
	return glob == "" || slices.ContainsFunc(c.Paths, func(name string) bool {
		return matches(glob, path.Base(name)) || strings.Contains(glob, "/") && (matches(glob, name) || matches(glob, strings.TrimPrefix(name, dir+"/")))
	})
}

func matches(pattern, name string) bool {
	return pattern == name || strings.ContainsAny(pattern, `*?[{\`) && doublestar.MatchUnvalidated(pattern, name)
}

// Pattern gives a glob that matches the name and can stand in a point. Any
// character that a glob, a spec or a terminal would act on becomes a ?.
func Pattern(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-+~:=%", r) {
			return r
		}
		return '?'
	}, name)
}
