parallel: true
defaults:
  tty: false
  steps: [wait: ready, signal: TERM]
  expect: {within: 2s}
cases:
  # want: fail hang/deadlock
  - {name: "its own mutex", run: journal own-mutex}
  # want: fail hang/deadlock
  - {name: "a lock that records no owner, in the only thread", run: journal own-semaphore}
  - {name: "the lock is free", run: journal free}
  # want: fail hang
  - {name: "the holder is another thread, which is merely slow", run: journal other}
