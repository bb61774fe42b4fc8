parallel: true
x-never-ends: &deaf sh -c 'trap "echo told" TERM; echo ready; while :; do read line; done'
defaults:
  run: *deaf
  expect: {within: 200ms}
cases:
  # want: fail hang
  # says: still running 200ms after TERM
  # says: `within` runs from TERM
  - name: a wait after the signal does not restart within
    steps: [wait: ready, signal: TERM, {wait: never, timeout: 100h}]
  # want: fail hang
  - name: nor does an exec
    steps: [wait: ready, signal: TERM, {exec: sleep 1000, timeout: 100h}]
  # want: fail hang
  # says: after the start of the last exec
  - name: with no stimulus it runs from the last exec
    steps: [wait: ready, exec: kill $PID, {wait: never, timeout: 100h}]
  # want: fail hang
  - name: a stop command that outlasts it hides nothing
    steps: [wait: ready, {stop: "sh -c 'kill $PID; exec sleep 1000'", timeout: 100h}]
  # want: fail hang
  - name: each run has its own
    steps: [wait: ready, signal: TERM, alive: 100h, restart]
  - name: it starts at the last stimulus
    steps: [wait: ready, signal: TERM, alive: 1100ms, signal: KILL]
    expect: {within: 1s}
  - name: or at the last type
    run: sh -c 'trap "echo sure; read answer; exit 0" INT; echo ready; read line'
    steps: [wait: ready, key: ctrl-c, wait: sure, alive: 1100ms, type: "y\n"]
    expect: {within: 1s}
  - name: and ends with the target
    steps: [wait: ready, signal: KILL, exec: sleep 1.1]
    expect: {within: 1s}
  # want: fail output
  # says: saw "Fatal"
  - name: slow matching is not charged, and is still done
    tty: false
    run: sh -c 'trap "flood 6 \"$LINE\"; echo; echo Fatal; exit 0" TERM; echo ready; read line'
    env: {LINE: "level=info msg=flushed id=123456 queue=orders partition=7 bytes=4096\n"}
    steps: [wait: ready, signal: TERM]
    expect: {within: 1s, never: [regex: '(?i)(panic|fatal|error)', regex: '(?i)\bexception\b', regex: '(?i)timed? ?out', regex: '\w+Error']}
