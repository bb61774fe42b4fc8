package reports

import (
	"fmt"
	"slices"
	"time"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// mostRunning is how many running cases are listed by name.
const mostRunning = 6

// progress is the live block under the finished cases on a terminal.
//
// The cursor rests on a blank line above the block. So erasing it needs no
// count of lines, and a ^C, a resize or another writer's line cannot make it
// erase a result.
type progress struct {
	fd                  int
	total, done, failed int
	began               time.Time
	running             []runningCase // oldest first
	shown               bool
}

type runningCase struct {
	index      int
	file, name string
	began      time.Time
	// points says how far its sweep is.
	points string
}

func (g *progress) start(index int, file, name string) {
	g.running = append(g.running, runningCase{index: index, file: file, name: name, began: time.Now()})
}

func (g *progress) advance(index int, points string) {
	if i := slices.IndexFunc(g.running, func(r runningCase) bool { return r.index == index }); i >= 0 {
		g.running[i].points = points + "  "
	}
}

func (g *progress) end(index int, failed bool) {
	g.running = slices.DeleteFunc(g.running, func(r runningCase) bool { return r.index == index })
	g.done++
	if failed {
		g.failed++
	}
}

func (g *progress) erase(p *printer) {
	if g.shown && inForeground(g.fd) {
		p.add("\r\x1b[J")
	}
	g.shown = false
}

func (g *progress) draw(p *printer) {
	g.erase(p)
	width, height := terminalSize(g.fd)
	p.width = width
	if !inForeground(g.fd) {
		return
	}
	rows := g.rows(time.Now(), max(0, min(mostRunning, height-3)))
	for i, row := range rows {
		s := dim
		if i == 0 {
			s = bold
		}
		p.add("\n")
		// A row that wrapped would spoil the count of lines to move up.
		p.paint(s, displaywidth.TruncateString(row, width-1, "..."))
	}
	p.add("\r\x1b[")
	p.addInt(len(rows))
	p.add("A")
	g.shown = true
}

func (g *progress) rows(now time.Time, room int) []string {
	head := fmt.Sprintf("%d of %d done", g.done, g.total)
	if g.failed > 0 {
		head += fmt.Sprintf(", %d did not pass", g.failed)
	}
	rows := []string{fmt.Sprintf("%s, %d running (%s)", head, len(g.running), brief(now.Sub(g.began)))}
	for _, r := range g.running[:min(room, len(g.running))] {
		rows = append(rows, fmt.Sprintf("%7s  %s%s", brief(now.Sub(r.began)), r.points, visible(title(r.file, r.name))))
	}
	return rows
}

func terminalSize(fd int) (width, height int) {
	width, height, err := term.GetSize(fd)
	if err != nil || width <= 0 || height <= 0 {
		return 80, 24
	}
	return width, height
}

// inForeground is false for a background job, which must not draw over a prompt.
func inForeground(fd int) bool {
	group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}
