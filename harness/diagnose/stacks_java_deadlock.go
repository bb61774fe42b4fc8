package diagnose

import (
	"fmt"
	"slices"
)

// javaDump is the threads, and the one among them that waits for the shutdown hooks.
type javaDump struct {
	threads []*javaThread
	holders map[string]*javaThread
	runner  *javaThread
}

func judgeJava(threads []*javaThread) (s stacks) {
	d := javaDump{threads: threads, holders: map[string]*javaThread{}}
	wanted := map[string]bool{}
	for _, t := range threads {
		for _, lock := range t.holds {
			d.holders[lock] = t
		}
		wanted[t.wants] = true
		if t.exiting() && t.joins() {
			d.runner = t
		}
		s.shuttingDown = s.shuttingDown || t.exiting()
	}
	var shown []stack
	for _, t := range threads {
		inTheWay := t.wants != "" || slices.ContainsFunc(t.holds, func(lock string) bool { return wanted[lock] })
		if len(t.lines) > 0 && (!t.daemon || inTheWay || t.exiting() || d.isHook(t)) {
			shown = append(shown, t.stack)
		}
	}
	s.text = showStacks(shown)
	hooks := slices.DeleteFunc(slices.Clone(threads), func(t *javaThread) bool { return !d.isHook(t) })
	all := func(test func(*javaThread) bool) bool {
		return len(hooks) > 0 && !slices.ContainsFunc(hooks, func(t *javaThread) bool { return !test(t) })
	}
	s.waitsForChild = all((*javaThread).waitsForProcess)
	// A hook that sleeps in a library may be polling for its connections.
	s.sleeping = all(func(t *javaThread) bool {
		return len(t.lines) > 1 && hasPrefix(t.lines[0], "at java.lang.Thread.sleep") && !t.has("Server") && !t.has("Connect")
	})
	s.deadlock, s.fix = d.exitDeadlock()
	if s.deadlock == "" {
		s.deadlock, s.fix = d.lockCycle()
	}
	return s
}

// isHook reports whether the thread surely began with the shutdown. A dump
// does not mark hooks, and they cannot be told from others after System.exit.
func (d *javaDump) isHook(t *javaThread) bool {
	switch {
	case d.runner == nil || t == d.runner || t.handlesSignal() || len(t.lines) == 0:
		return false
	case d.runner.handlesSignal():
		return t.order > d.runner.order
	}
	return d.runner.name == `"DestroyJavaVM"` && !t.daemon
}

// chain follows who holds the lock that a thread wants, until it meets a thread
// that wants none, or one that it has met before.
func (d *javaDump) chain(t *javaThread) (chain []*javaThread) {
	for ; t != nil && !slices.Contains(chain, t); t = d.holder(t) {
		chain = append(chain, t)
	}
	return chain
}

func (d *javaDump) holder(t *javaThread) *javaThread {
	if h := d.holders[t.wants]; t.wants != "" && h != t {
		return h
	}
	return nil
}

func (d *javaDump) lockCycle() (why, fix string) {
	for _, t := range d.threads {
		if chain := d.chain(t); d.holder(chain[len(chain)-1]) == t && d.holdsUpExit(t) {
			return describeChain(append(chain, t)), "Take the locks in one order in every thread."
		}
	}
	return "", ""
}

// holdsUpExit is for a thread that is deadlocked, which by itself does not keep a JVM from exiting.
// A dump does not say whom a hook joins, so any thread that is still at work may be the reason instead.
func (d *javaDump) holdsUpExit(stuck *javaThread) bool {
	if d.runner == nil {
		return true
	}
	newest := slices.MaxFunc(d.threads, func(a, b *javaThread) int { return a.order - b.order })
	atWork := false
	for _, t := range d.threads {
		if slices.Contains(d.chain(t), stuck) {
			if d.isHook(t) || t == newest {
				return true
			}
		} else if t.own() || d.isHook(t) {
			atWork = atWork || t.state == "RUNNABLE" || t.state == "TIMED_WAITING" || t.waitsForProcess()
		}
	}
	return !atWork
}

func describeChain(chain []*javaThread) string {
	text := "thread " + chain[0].name + " waits for a lock held by " + chain[1].name
	for _, t := range chain[2:] {
		text += ", which waits for one held by " + t.name
	}
	return text
}

// exitDeadlock finds the deadlocks that the JVM's detector misses, because the
// runner waits for the hooks by join.
func (d *javaDump) exitDeadlock() (why, fix string) {
	if d.runner == nil {
		return "", ""
	}
	// behind is the chain from the newest thread that waits for the runner.
	var behind, free []*javaThread
	for _, t := range d.threads {
		if t == d.runner || t.handlesSignal() || len(t.lines) == 0 {
			continue
		}
		if chain := d.chain(t); chain[len(chain)-1] != d.runner {
			if !t.daemon || t.own() {
				free = append(free, t)
			}
		} else if behind == nil || t.order > behind[0].order {
			behind = chain
		}
	}
	atWork := func(among func(*javaThread) bool) bool {
		return slices.ContainsFunc(free, func(t *javaThread) bool { return among(t) && !t.joins() })
	}
	allJoin := len(free) > 0 && !atWork(func(*javaThread) bool { return true })
	const letItReturn = "Do not call System.exit from a thread that a hook joins; let it return."
	if behind == nil {
		if allJoin && d.runner.own() && !d.runner.handlesSignal() {
			return fmt.Sprintf("the shutdown hook %s joins %s, which is in System.exit and waits for that hook", free[0].name, d.runner.name), letItReturn
		}
		return "", ""
	}
	t, last := behind[0], behind[len(behind)-2]
	// Hooks are the threads that started last. One that is still at work may have started t.
	isHook := d.isHook(t) && (!last.exiting() || !atWork(d.isHook))
	if !d.runner.handlesSignal() && !d.isHook(t) {
		isHook = !slices.ContainsFunc(free, func(other *javaThread) bool { return other.order > t.order || d.isHook(other) })
	}
	switch {
	case !isHook && !allJoin:
		return "", ""
	case !isHook && last.exiting():
		return fmt.Sprintf("thread %s is blocked in System.exit while %s runs the shutdown hooks, and a hook waits for it", last.name, d.runner.name), letItReturn
	case last == t && t.exiting():
		return fmt.Sprintf("the shutdown hook %s calls System.exit, which blocks because %s is already exiting and waits for that hook", t.name, d.runner.name),
			"Return from the hook; to force a status, call Runtime.halt."
	}
	return describeChain(behind) + ", which is exiting and waits for the shutdown hooks",
		"Release the lock before calling System.exit, or call it from a new thread."
}
