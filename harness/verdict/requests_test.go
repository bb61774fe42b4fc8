package verdict

import (
	"syscall"
	"testing"
	"time"

	"sigtest/harness/record"
)

// traffic adds a step's requests, one of each fate, with the stimulus as the first mark.
func traffic(kind record.TrafficKind, fates ...record.Fate) change {
	return func(r *record.Record, _ *record.Run) {
		t := &record.Traffic{Kind: kind, URL: "/"}
		for _, fate := range fates {
			t.Tallies = append(t.Tallies, record.Tally{Fate: fate, Count: 1, Began: time.Second, First: 5 * time.Second, Last: 5 * time.Second})
		}
		r.Traffic = append(r.Traffic, t)
		r.Marks = []record.Mark{{Name: "TERM", At: time.Second}}
	}
}

var good = record.Fate{Status: 200}

func load(fates ...record.Fate) change { return traffic(record.Load, append(fates, good)...) }

func before(f record.Fault) record.Fate { return record.Fate{Fault: f} }
func across(f record.Fault) record.Fate { return record.Fate{Fault: f, Ended: 1} }
func after(f record.Fault) record.Fate  { return record.Fate{Fault: f, Sent: 1, Ended: 1} }

func marks(more ...record.Mark) change {
	return func(r *record.Record, _ *record.Run) { r.Marks = append(r.Marks, more...) }
}

func young(r *record.Record, _ *record.Run) {
	r.Traffic[0].Tallies[0].Last = time.Second + time.Millisecond
}

func TestRequests(t *testing.T) {
	request := func(f record.Fate) change { return traffic(record.Request, f) }
	checkRows(t, []row{
		{name: "finished", change: request(record.Fate{Status: 200, Ended: 1}), want: "pass"},
		{name: "dropped", change: request(across(record.Closed)), want: "fail request", says: "1 closed before an answer 4s after TERM (sent before it)"},
		{name: "refused after the stop", change: request(after(record.Refused)), want: "fail request"},
		{name: "whatever is allowed", keys: "expect: {allow: bad-answers}", change: request(across(record.Reset)), want: "fail request"},
		{name: "never answered", change: request(across(record.Unanswered)), want: "fail request"},
		{name: "but a leak may still have answered", change: all(leaks, request(across(record.Unanswered))), want: "fail leak"},
		{name: "our own shortage", change: request(before(record.Exhausted)), want: "error setup", says: "fewer clients"},
	})
}

func TestLoads(t *testing.T) {
	checkRows(t, []row{
		{name: "a stop may decline", change: load(after(record.Refused), after(record.Reset), after(record.Closed), after(record.Unavailable)), want: "pass"},
		{name: "but not answer badly", change: load(after("answered 500")), want: "fail request"},
		{name: "nor cut an answer", change: load(after(record.Cut)), want: "fail request"},
		{name: "nor drop what came before", change: load(across(record.Closed)), want: "fail request"},
		{name: "nor decline and stay", change: all(hangs, load(after(record.Refused))), want: "fail hang/deadlock request"},
		{name: "a reload may not decline", change: all(load(after(record.Refused)), marks(record.Mark{Name: "INT"})), want: "fail request", says: "Keep listening"},
		{name: "the gap of a restart", change: all(restarts, load(after(record.Refused)), marks(record.Mark{Name: "TERM", Run: 1})), want: "pass"},
		{name: "never answered", change: load(after(record.Unanswered)), want: "fail request", says: "1 never answered"},
		{name: "never ending", change: load(after(record.Endless)), want: "fail request"},
		{name: "just sent when a hang was found", change: all(hangs, load(after(record.Unanswered)), young), want: "fail hang/deadlock"},
		{name: "allowed", keys: "expect: {allow: bad-answers}", change: load(before("answered 500")), want: "pass"},
		{name: "unless nothing was answered", keys: "expect: {allow: bad-answers}", change: traffic(record.Load, before(record.Refused)), want: "fail request"},
	})
}

func TestAnswersWithNoLength(t *testing.T) {
	unframed, silent := record.Fate{Status: 200, Ended: 1, Unframed: true}, record.Fate{Status: 200, Ended: 1, Unframed: true, Silent: true}
	outright := all(sent(record.Stimulus{Signal: syscall.SIGTERM, Unhandled: true}), diesOf(syscall.SIGTERM))
	checkRows(t, []row{
		{name: "over before the stop", change: traffic(record.Request, record.Fate{Status: 200, Unframed: true}), want: "pass"},
		{name: "goes on after it", change: traffic(record.Request, unframed), want: "pass", says: "has no length"},
		{name: "stops at it", change: traffic(record.Request, silent), want: "fail request"},
		{name: "the target had no handler", change: all(outright, load(unframed)), want: "fail request"},
	})
}

func TestAStimulusMustMeetItsTraffic(t *testing.T) {
	met := func(kind record.TrafficKind, underWay bool) change {
		return all(traffic(kind, good), func(r *record.Record, run *record.Run) {
			run.Stimuli[0].Met = append(run.Stimuli[0].Met, record.Encounter{Traffic: len(r.Traffic) - 1, UnderWay: underWay})
		})
	}
	optional := func(r *record.Record, _ *record.Run) { r.Traffic[0].Optional = true }
	checkRows(t, []row{
		{name: "a request under way", change: met(record.Request, true), want: "pass"},
		{name: "a request that was over", change: met(record.Request, false), want: "error setup", says: "every request was answered before `signal TERM`"},
		{name: "one of two will do", change: all(met(record.Request, false), met(record.Request, true)), want: "pass"},
		{name: "a hold does not stand in", change: all(met(record.Request, false), met(record.Hold, true)), want: "error setup"},
		{name: "a closed hold", change: met(record.Hold, false), want: "error setup"},
		{name: "an optional one", change: all(met(record.Hold, false), optional), want: "skip"},
		{name: "one beside a load", change: all(met(record.Hold, false), load()), want: "pass", says: "no idle one was open"},
	})
}
