parallel: true
x-java: &java
  run: java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp $BUILT Deadlock $WAY
x-stuck: &stuck
  <<: *java
  steps: [wait: ready, signal: TERM, wait: closing, wait: {blocked: any}]
  expect: {within: 100ms}
x-exits: &exits [wait: closing, wait: {blocked: any}]
x-ctrl-c: &ctrl-c [wait: ready, key: ctrl-c]
defaults:
  steps: [wait: ready, signal: TERM]
  expect: {output: closing}
cases:
  # want: fail hang/deadlock
  # says: Return from the hook; to force a status, call Runtime.halt.
  - {<<: *stuck, name: a hook exits, env: {WAY: hook-exits}}
  - {<<: *java, name: the hook returns, env: {WAY: hook-returns}}
  - {<<: *java, name: the hook returns under Ctrl-C, env: {WAY: hook-returns}, steps: *ctrl-c}
  - {<<: *java, name: the hook halts, env: {WAY: hook-halts}, expect: {exit: 1}}

  # want: fail hang/deadlock
  # says: Release the lock before calling System.exit, or call it from a new thread.
  - {<<: *stuck, name: exit under a lock, env: {WAY: exit-under-lock}, steps: *exits}
  - {<<: *java, name: exit without it, matrix: {WAY: [exit-after-lock, exit-in-new-thread]}, steps: [wait: closed], expect: {exit: 1}}

  # want: fail hang/deadlock
  # says: Do not call System.exit from a thread that a hook joins; let it return.
  - {<<: *stuck, name: a joined thread exits, env: {WAY: joined-exits}}
  - {<<: *java, name: the joined thread returns, env: {WAY: joined-returns}}

  # want: fail hang/deadlock
  # says: Take the locks in one order in every thread.
  - {<<: *stuck, name: two orders, env: {WAY: two-orders}}
  - {<<: *java, name: one order, env: {WAY: one-order}}

  # want: fail hang/deadlock
  # says: Take locks in one order and only once, and hold none while waiting for another goroutine to stop.
  - name: Go
    matrix: {WAY: [wait-under-lock, lock-twice, two-orders]}
    run: programs deadlock $WAY
    steps: [wait: ready, signal: TERM, wait: closing, wait: {blocked: any}]
    expect: {within: 100ms}
  - {name: Go follows the advice, matrix: {WAY: [wait-after-unlock, one-order]}, run: programs deadlock $WAY}
  - {name: Go under Ctrl-C, run: programs deadlock wait-after-unlock, steps: *ctrl-c}

  # want: fail hang/deadlock
  # says: A handler may interrupt the holder of any lock, so have it only set a flag or write to a pipe.
  - {name: a handler in C takes a lock, run: journal own-mutex, steps: &plain [wait: ready, signal: TERM], expect: {within: 300ms, output: ready}}
  - {name: it only sets a flag, run: races pause fixed, steps: *plain, expect: {exit: 0, output: ready}}
