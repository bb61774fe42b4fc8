package screen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// modes is the state that outlasts a program, kept by xterm's rules. The
// library's differs from those: it has no saved modes, keyboard protocols or soft reset.
type modes struct {
	// private has the DEC modes that differ from their defaults, and savedPrivate those that XTSAVE has kept.
	private, savedPrivate map[int]bool
	alternate             bool
	// mouse is the tracking mode. They exclude each other, so turning any of them off ends it.
	mouse, savedMouse int
	keypad, insert    bool
	otherKeys         bool
	// kitty has the stack of keyboard flags of the main and of the alternate screen.
	kitty  [2][]int
	region bool
	rows   int // zero until a resize
	pen    pen
	// savedPen is what each screen's last save of the cursor has kept.
	savedPen [2]pen
}

// The DEC modes that are followed.
const (
	cursorKeys   = 1
	reverseVideo = 5
	wrapping     = 7
	cursorShown  = 25
	keypadMode   = 66
	focusEvents  = 1004
	saveCursor   = 1048
	savingPage   = 1049
	paste        = 2004
)

var (
	mouseModes = []int{9, 1000, 1001, 1002, 1003}
	pageModes  = []int{47, 1047, savingPage}
)

func (m *modes) page() int {
	if m.alternate {
		return 1
	}
	return 0
}

func (m *modes) take(sequence []byte) {
	body, final := string(sequence[1:len(sequence)-1]), sequence[len(sequence)-1]
	if params, isControl := strings.CutPrefix(body, "["); isControl {
		m.control(params, final)
		return
	}
	switch {
	case body == "(":
		m.pen.otherCharset = final != 'B'
	case body != "":
	case final == '=' || final == '>':
		m.keypad = final == '='
	case final == '7':
		m.savedPen[m.page()] = m.pen
	case final == '8':
		m.pen = m.savedPen[m.page()]
	case final == 'c':
		*m = modes{rows: m.rows}
	}
}

func (m *modes) control(params string, final byte) {
	list := strings.TrimLeft(params, "?<=>!")
	switch params[:len(params)-len(list)] + string(final) {
	case "m":
		m.pen.take(list)
	case "?h", "?l":
		for _, mode := range numbers(list) {
			m.set(mode, final == 'h')
		}
	case "?s", "?r":
		for _, mode := range numbers(list) {
			m.saveOrRestore(mode, final == 's')
		}
	case "h", "l":
		if slices.Contains(numbers(list), 4) {
			m.insert = final == 'h'
		}
	case "s", "u":
		if list == "" {
			m.take([]byte{0x1b, map[byte]byte{'s': '7', 'u': '8'}[final]})
		}
	case "r":
		m.setRegion(numbers(list))
	case "!p":
		m.softReset()
	case ">m", ">n":
		if values := append(numbers(list), 0); list == "" || values[0] == 4 {
			m.otherKeys = final == 'm' && values[1] > 0
		}
	case ">u", "<u", "=u":
		m.setKitty(params[0], append(numbers(list), 0))
	}
}

// numbers gives zero for a parameter that is left out.
func numbers(list string) (values []int) {
	for item := range strings.SplitSeq(list, ";") {
		n, _ := strconv.Atoi(item)
		values = append(values, n)
	}
	return values
}

func onByDefault(mode int) bool { return mode == wrapping || mode == cursorShown }

func (m *modes) set(mode int, on bool) {
	switch {
	case slices.Contains(mouseModes, mode):
		m.mouse = 0
		if on {
			m.mouse = mode
		}
	case mode == keypadMode:
		m.keypad = on
	case mode == saveCursor || slices.Contains(pageModes, mode):
		m.turnPage(mode, on)
	default:
		if m.private == nil {
			m.private = map[int]bool{}
		}
		m.private[mode] = on != onByDefault(mode)
	}
}

func (m *modes) turnPage(mode int, on bool) {
	saves := mode == saveCursor || mode == savingPage
	if saves && on {
		m.savedPen[m.page()] = m.pen
	}
	if mode != saveCursor {
		m.alternate = on
	}
	if saves && !on {
		m.pen = m.savedPen[m.page()]
	}
}

func (m *modes) saveOrRestore(mode int, saves bool) {
	if m.savedPrivate == nil {
		m.savedPrivate = map[int]bool{}
	}
	isMouse := slices.Contains(mouseModes, mode)
	switch {
	case isMouse && saves:
		m.savedMouse = m.mouse
	case isMouse:
		m.mouse = m.savedMouse
	case saves:
		m.savedPrivate[mode] = m.private[mode] || slices.Contains(pageModes, mode) && m.alternate || mode == keypadMode && m.keypad
	default:
		m.set(mode, m.savedPrivate[mode] != onByDefault(mode))
	}
}

func (m *modes) setRegion(bounds []int) {
	rows := cmp.Or(m.rows, Rows)
	top, bottom := max(bounds[0], 1), min(cmp.Or(append(bounds, 0)[1], rows), rows)
	if top < bottom {
		m.region = top > 1 || bottom < rows
	}
}

// softReset leaves the mouse, focus events, bracketed paste and the page as they are.
func (m *modes) softReset() {
	for _, mode := range []int{cursorKeys, wrapping, cursorShown} {
		delete(m.private, mode)
	}
	m.keypad, m.insert, m.otherKeys, m.region, m.pen, m.savedPen = false, false, false, false, pen{}, [2]pen{}
}

func (m *modes) setKitty(action byte, values []int) {
	const deepest = 16
	stack := &m.kitty[m.page()]
	switch flags := values[0]; action {
	case '>':
		*stack = append((*stack)[max(len(*stack)-deepest, 0):], flags)
	case '<':
		*stack = (*stack)[:max(len(*stack)-max(values[0], 1), 0)]
	default:
		if len(*stack) == 0 {
			*stack = []int{0}
		}
		top := &(*stack)[len(*stack)-1]
		*top = map[int]int{0: flags, 1: flags, 2: *top | flags, 3: *top &^ flags}[values[1]]
	}
}

// Change is one way in which the terminal is not as it was at the start.
type Change struct {
	Text string
	// Hides says that it keeps a shell's prompt from view. Passing says that a
	// program sets it as it draws or reads a key, and so need not after a stop.
	Hides, Passing bool
}

// Changes lists what a program would have to put back.
func (s *Screen) Changes() (changes []Change) {
	m := &s.modes
	kitty := m.kitty[m.page()]
	for _, c := range []struct {
		on bool
		Change
	}{
		{m.private[cursorShown], Change{Text: "the cursor is hidden", Hides: true}},
		{m.alternate, Change{Text: "the alternate screen is on", Hides: true}},
		{m.mouse != 0, Change{Text: "mouse reporting is on"}},
		{m.private[paste], Change{Text: "bracketed paste is on"}},
		{m.private[focusEvents], Change{Text: "focus events are on"}},
		{len(kitty) > 0 && kitty[len(kitty)-1] != 0, Change{Text: "the kitty keyboard protocol is on"}},
		{m.otherKeys, Change{Text: "modifyOtherKeys is on"}},
		{m.keypad || m.private[cursorKeys], Change{Text: "keypad mode is on", Passing: true}},
		{m.region, Change{Text: "a scroll region is set"}},
		{m.private[wrapping], Change{Text: "line wrapping is off"}},
		{m.insert, Change{Text: "insert mode is on", Passing: true}},
		{m.pen.attributes != 0 || m.private[reverseVideo], Change{Text: "a colour or text style is set", Passing: true}},
		{m.pen.otherCharset, Change{Text: "another character set is chosen", Passing: true}},
	} {
		if c.on {
			changes = append(changes, c.Change)
		}
	}
	return changes
}
