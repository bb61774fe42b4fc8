package folder

// watcher is always nil here, so a copy is scanned.
type watcher struct{ replaced map[string]bool }

func newWatcher() *watcher { return nil }

func (*watcher) add(string, string) bool { return false }

func (*watcher) changed() ([]string, bool) { return nil, false }

func (*watcher) forget() {}

func (*watcher) close() {}
