package procfs

import (
	"strings"
	"syscall"
	"testing"
)

const statAfterName = " S 7 41 7 34816 41 4194304 90 0 0 0 0 0 0 0 20 0 3 0 5150 2600960 220 18446744073709551615 1 1 1 0 0 0 1 2 16384 1 0 0 17 1 0 0 0 0 0\n"

func TestParseStat(t *testing.T) {
	p, ok := parseStat([]byte("41 (a) R 1 (b\n)" + statAfterName))
	want := Process{PID: 41, Name: "a) R 1 (b\n", State: 'S', Parent: 7, Group: 41, Session: 7, ThreadCount: 3, Started: 5150, Blocked: 1, Ignored: 2, Caught: 16384}
	if !ok || p != want || p.Default(syscall.SIGTERM) || !p.Default(syscall.SIGQUIT) {
		t.Errorf("got %#v", p)
	}
}

func TestMasks(t *testing.T) {
	status := []byte("Name:\tShdPnd:\tff\nSigPnd:\t0000000000000001\nShdPnd:\t0000000400004000\n")
	if set := parseMasks(status).Pending; len(set.List()) != 2 || !set.Has(syscall.SIGTERM) || !set.Has(35) {
		t.Errorf("got %x", set)
	}
}

func FuzzProcFiles(f *testing.F) {
	f.Add("41 (sh)" + statAfterName)
	f.Add("0 0x3 0x7fe55c6f8000 0x20000\n")
	f.Add(") (")
	f.Fuzz(func(t *testing.T, text string) {
		if p, ok := parseStat([]byte(text)); ok && (p.PID < 1 || !strings.Contains(text, "("+p.Name+")")) {
			t.Errorf("got %#v", p)
		}
		if number, _, ok := parseSyscall([]byte(text)); ok && number < 0 {
			t.Errorf("got call %d", number)
		}
		if p, ok := parseStat([]byte("41 (" + text + ")" + statAfterName)); !ok || p.Name != text || p.Parent != 7 {
			t.Errorf("the name changed the fields: %#v", p)
		}
	})
}
