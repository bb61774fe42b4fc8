parallel: true
defaults:
  tty: false
  steps: [wait: ready, stall: stdout, signal: TERM]
cases:
  # want: fail hang/blocked-output
  # says: Do not let the exit wait for a write: log from another thread, and give the last lines a deadline.
  - {name: waits for its log, run: logger 1h, expect: {within: 500ms}}
  - {name: gives it a deadline, run: logger 100ms}
