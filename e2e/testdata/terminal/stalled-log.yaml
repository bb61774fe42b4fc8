parallel: true
defaults:
  tty: false
  steps: [wait: ready, stall: stdout, signal: TERM]
  expect: {within: 3s}
cases:
  # want: fail hang/blocked-output
  - {name: "waits for the log", run: logger 1h}
  - {name: "gives up on the log", run: logger 300ms}
  - {name: "the log is read", run: logger 1h, steps: [wait: ready, signal: TERM], expect: {output: stopping}}
