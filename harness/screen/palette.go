package screen

import (
	"image/color"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// palette has the numbers of the colours that a program has redefined.
type palette map[int]bool

// The default colours follow the numbered ones.
const (
	textColour = 256 + iota
	backgroundColour
)

// take follows one operating system command.
func (p *palette) take(command string) {
	code, rest, _ := strings.Cut(command, ";")
	switch code {
	case "4":
		for pair := range slices.Chunk(strings.Split(rest, ";"), 2) {
			if index, err := strconv.ParseUint(pair[0], 10, 8); err == nil && len(pair) == 2 {
				p.set(int(index), pair[1], ansi.IndexedColor(index))
			}
		}
	case "10":
		p.set(textColour, rest, color.White)
	case "11":
		p.set(backgroundColour, rest, color.Black)
	case "104":
		maps.DeleteFunc(*p, func(index int, _ bool) bool {
			return index < textColour && (rest == "" || slices.Contains(numbers(rest), index))
		})
	case "110":
		delete(*p, textColour)
	case "111":
		delete(*p, backgroundColour)
	}
}

// set takes the colour that a query gave at the start for no change, since many a program restores it so.
func (p *palette) set(index int, name string, start color.Color) {
	if strings.HasPrefix(name, "?") {
		return
	}
	if *p == nil {
		*p = palette{}
	}
	(*p)[index] = true
	if now := ansi.XParseColor(name); now != nil && color.RGBAModel.Convert(now) == color.RGBAModel.Convert(start) {
		delete(*p, index)
	}
}
