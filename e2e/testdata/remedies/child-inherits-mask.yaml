parallel: true
defaults:
  tty: false
  steps: [wait: started, wait: {blocked: any}, signal: TERM]
  expect: {within: 2s}
cases:
  # want: fail hang/signal-blocked
  - {name: "the child inherits the mask", run: supervise keeps sleep 100}
  - {name: "the mask is reset", run: supervise resets sleep 100}
  # want: fail hang
  - name: "the child blocks TERM, takes it with sigwait and is merely slow"
    run: [supervise, keeps, python3, -c, "import signal, time; signal.sigwait({signal.SIGTERM}); time.sleep(60)"]
