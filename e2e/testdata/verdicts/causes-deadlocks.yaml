parallel: true
defaults:
  steps: [wait: ready, wait: {blocked: any}, signal: TERM]
  expect: {within: 1s, never: [goroutine, Thread.State]} # a dump is not output
cases:
  # want: fail hang/deadlock
  # says: goroutine 1 (main.lock) waits in sync.Mutex.Lock
  - {name: Go locks twice beside a server, run: hangs lock-twice}
  # want: fail hang/deadlock
  - {name: Go waits under a lock, run: hangs wait-under-lock}
  # want: fail hang/deadlock
  - {name: Go takes two locks beside a ticker, run: hangs two-locks}
  # want: fail hang/deadlock
  # says: waits in chan send
  - {name: Go waits for a worker that no one hears, run: hangs forgotten-worker}
  # want: fail hang
  # says: main.behind
  - {name: Go is slow, run: hangs $WAY, matrix: {WAY: [holder-sleeps, holder-on-timer]}}
  # want: fail hang
  - {name: Go waits for a timer, run: hangs wait-for-timer}
  # want: fail step
  # says: no goroutine is at work
  - name: the end that a dump causes is not judged
    run: hangs lock-twice
    steps: [wait: ready, signal: TERM, wait: {blocked: any}, {wait: goroutine, timeout: 100ms}]

  # want: fail hang/deadlock
  # says: "Thread-0" waits for a lock held by "main"
  - {name: exit under a lock, run: $SIGTEST fixture exit-lock-deadlock, steps: &stuck [wait: {regex: .}, wait: {blocked: any}]}
  # want: fail hang/deadlock
  # says: the shutdown hook "Thread-0" calls System.exit
  - {name: exit in a hook, run: $SIGTEST fixture $NAME, matrix: {NAME: [exit-in-hook, exit-in-hook-natural]}, steps: *stuck}
  # want: fail hang/deadlock
  # says: joins "main"
  - {name: a hook joins the exiting thread, run: $SIGTEST fixture hook-joins-exiting-thread, steps: *stuck}
  # want: fail hang
  - {name: a slow hook, run: $SIGTEST fixture hook-never-ends, steps: *stuck}
  # want: fail hang
  - {name: a slow worker, run: $SIGTEST fixture $NAME, matrix: {NAME: [worker-monitor, worker-lock]}}
  # want: fail hang/waits-for-input
  - {name: a worker that reads stdin, run: $SIGTEST fixture worker-stream}
