parallel: true
defaults: {tty: false, timeout: 3s}
x-steps:
  - &kill {signal: KILL, to: {child: sleep}}
cases:
  - name: "replaces its worker"
    run: python3 supervisor.py watches
    steps: [wait: worker 1 started, *kill, wait: worker 2 started, wait: {state: reaped}, signal: TERM]
    expect: {exit: 0}
  # want: fail step
  - name: "does not replace it"
    run: python3 supervisor.py sleeps
    steps: [wait: worker 1 started, *kill, wait: worker 2 started, signal: TERM]
  - name: "the supervisor itself is not signalled"
    run: python3 supervisor.py sleeps
    steps: [wait: worker 1 started, wait: {state: reaped}, *kill, alive: 500ms, signal: TERM]
    expect: {exit: 0}
  # want: fail step
  - name: "leaves a zombie"
    run: python3 supervisor.py sleeps
    steps: [wait: worker 1 started, *kill, alive: 500ms, wait: {state: reaped}, signal: TERM]
  # want: error setup
  - name: "no child has that name"
    run: python3 supervisor.py watches
    steps: [wait: worker 1 started, {signal: KILL, to: {child: nothing}}, signal: TERM]
  # want: fail step
  - name: "leaves a zombie of a child that is slow to end"
    run: [sh, -c, 'python3 -c "$0" & exec sleep 99', 'import signal, time; signal.signal(15, lambda *_: time.sleep(0.3)); print("ready", flush=True); signal.pause()']
    steps: [wait: ready, {signal: TERM, to: {child: python3}}, {wait: {state: reaped}, timeout: 1s}, signal: TERM]
  # want: fail hang/signal-ignored
  - name: "the child discards the signal"
    run: [sh, -c, 'env --ignore-signal=TERM sleep 1; true']
    steps: [wait: {blocked: sleep}, {signal: TERM, to: {child: sleep}}]
