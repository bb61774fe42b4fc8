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
	kitty         [2][]int
	region        bool
	columns, rows int // zero until a resize
	// margins are the left and right ones, and newline has Enter send a line feed too.
	margins, newline bool
	palette          palette
	pen              pen
	// pushedPens is the stack of XTPUSHSGR.
	pushedPens []uint64
	// savedPen is what each screen's last save of the cursor has kept.
	savedPen [2]pen
}

// The DEC modes that are followed.
const (
	cursorKeys   = 1
	reverseVideo = 5
	origin       = 6
	wrapping     = 7
	cursorShown  = 25
	keypadMode   = 66
	marginMode   = 69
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
	case body == "(" || body == ")":
		m.pen.otherCharset[body[0]-'('] = final != 'B'
	case body == "#" && final == '8': // The test pattern also resets the margins.
		m.region, m.margins = false, false
	case strings.HasPrefix(body, "]"):
		m.palette.take(strings.TrimSuffix(body[1:], "\x1b"))
	case body != "":
	case final == '=' || final == '>':
		m.keypad = final == '='
	case final == '7':
		m.savedPen[m.page()] = m.pen
	case final == '8':
		m.pen = m.savedPen[m.page()]
	case final == 'c':
		*m = modes{columns: m.columns, rows: m.rows}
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
		if slices.Contains(numbers(list), 20) {
			m.newline = final == 'h'
		}
	case "{", "}":
		m.pushOrPopPen(final == '{')
	case "s", "u":
		if final == 's' && m.private[marginMode] {
			bounds := append(numbers(list), 0)
			m.margins = bounds[0] > 1 || bounds[1] != 0 && bounds[1] < cmp.Or(m.columns, Columns)
		} else if list == "" {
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

func (m *modes) pushOrPopPen(pushes bool) {
	const deepest = 10
	depth := len(m.pushedPens)
	if pushes && depth < deepest {
		m.pushedPens = append(m.pushedPens, m.pen.attributes)
	} else if !pushes && depth > 0 {
		m.pen.attributes, m.pushedPens = m.pushedPens[depth-1], m.pushedPens[:depth-1]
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
		m.margins = m.margins && m.private[marginMode]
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
	for _, mode := range []int{cursorKeys, origin, wrapping, cursorShown, marginMode} {
		delete(m.private, mode)
	}
	m.keypad, m.insert, m.otherKeys, m.region, m.margins = false, false, false, false, false
	m.pen, m.savedPen = pen{}, [2]pen{}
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
