package screen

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
		{m.region || m.margins, Change{Text: "a scroll region is set"}},
		{m.private[wrapping], Change{Text: "line wrapping is off"}},
		{m.insert, Change{Text: "insert mode is on", Passing: true}},
		{m.pen.attributes != 0 || m.private[reverseVideo], Change{Text: "a colour or text style is set", Passing: true}},
		{len(m.palette) > 0, Change{Text: "the palette is changed", Passing: true}},
		{m.newline, Change{Text: "newline mode is on"}},
		{m.pen.usesOtherCharset(), Change{Text: "another character set is chosen", Passing: true}},
	} {
		if c.on {
			changes = append(changes, c.Change)
		}
	}
	return changes
}
