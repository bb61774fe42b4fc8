parallel: true
defaults:
  run: server
  tty: false
cases:
  - name: alone it is TERM
    run: cat
    steps: [wait: {blocked: read}, stop]
    expect: {exit: {signal: TERM}}
  - name: a command may end it by any stop signal
    matrix: {SIG: [TERM, INT, QUIT]}
    dir: $TMP
    run: cat
    steps: [wait: {blocked: read}, stop: kill -$SIG $PID]
  # want: fail exit
  - name: but not by another
    run: cat
    steps: [wait: {blocked: read}, stop: kill -KILL $PID]
  - name: the target may end before the command
    steps: [wait: ready, load: /nap, request: /slow, stop: "sh -c 'kill $PID; while kill -0 $PID 2>/dev/null; do :; done'"]
  # want: fail request
  # says: after the stop command (sent before it)
  - name: a request is dropped
    run: server -stop abrupt
    steps: [wait: ready, request: /slow, stop: kill $PID]
  # want: error setup
  - name: a request was over
    steps: [wait: ready, request: /, stop: kill $PID]
  # want: fail step
  # says: stop `false` ended with exit code 1
  - name: the command fails
    steps: [wait: ready, stop: "false"]
  # want: error setup
  # says: every request was answered before `exec kill
  - name: an exec that stands in needs its requests too
    steps: [wait: ready, request: /, exec: kill $PID]
  - name: and a later one changes nothing
    steps: [wait: ready, load: /, exec: kill $PID, exec: "sh -c 'while kill -0 $PID 2>/dev/null; do :; done'", exec: "true"]

  - name: exit failure
    matrix: {ACTION: [exit 20, "-"]}
    run: &acts sh -c 'trap "$ACTION" TERM; echo ready; read line'
    steps: &term [wait: ready, signal: TERM]
    expect: {exit: failure}
  # want: fail exit
  # says: expected any end but 0 or a crash
  - name: is neither success nor a crash
    matrix: {ACTION: [exit 0, exit 139]}
    run: *acts
    steps: *term
    expect: {exit: failure}
  # want: fail exit
  - name: an optional stimulus excuses no wrong end
    env: {ACTION: exit 3}
    run: *acts
    steps: &too-late [wait: ready, signal: TERM, exec: "sh -c 'while kill -0 $PID 2>/dev/null; do :; done'", {signal: TERM, optional: true}]
  # want: fail file output
  - name: nor what is missing
    env: {ACTION: exit 0}
    run: *acts
    steps: *too-late
    expect: {output: bye, files: {$TMP/saved: exists}}
  # want: fail exit
  - name: nothing follows a run that failed
    env: {ACTION: exit 3}
    run: *acts
    steps: [wait: ready, signal: TERM, restart, alive: 100h]
  # want: error setup
  # says: the command did not wake it
  - name: a command that only sends an ignored TERM
    run: sh -c 'trap "" TERM; echo ready; read line'
    steps: [wait: ready, wait: {blocked: read}, stop: kill $PID, type: "\n"]
  - name: one that has another way
    run: sh -c 'trap "" TERM; trap "exit 0" INT; echo ready; read line'
    steps: [wait: ready, wait: {blocked: read}, stop: kill -INT $PID]
