# Each target ends when it is told to on its input, so no case depends on how long it lives.
parallel: true
defaults:
  run: sh -c 'trap "" HUP INT TERM RTMIN; echo ready; read line'
  steps: [wait: ready, signal: TERM, type: "\n"]
cases:
  # want: fail hang/signal-ignored
  # says: later for another reason
  # says: allow: ignored-signal
  - name: an end that is not the signal's doing
    matrix: {SIG: [TERM, RTMIN], TO: [process, group, tree]}
    steps: [wait: ready, {signal: $SIG, to: $TO}, type: "\n"]
  # want: fail hang/signal-ignored
  - name: nor the key's
    steps: [wait: ready, key: ctrl-c, type: "\n"]
  # want: fail hang/signal-ignored
  - name: before a restart too
    steps: [wait: ready, signal: TERM, type: "\n", restart, wait: ready, signal: KILL]
  # want: fail hang/pid1-no-handler
  - name: PID 1 with no handler
    needs: pid1
    pid1: true
    run: sh -c 'echo ready; read line'
  # want: fail hang/pid1-no-handler
  - name: Node as PID 1 with no listener
    needs: [pid1, node]
    pid1: true
    run: [node, -e, "process.stdin.once('data', () => process.exit(0)); console.log('ready')"]
  - name: Node as PID 1 with one
    needs: [pid1, node]
    pid1: true
    run: [node, -e, "process.once('SIGTERM', () => {}); process.stdin.once('data', () => process.exit(0)); console.log('ready')"]
  - name: an init that awaits the signal
    needs: [pid1, tini]
    pid1: true
    run: tini -- sh -c 'trap "exit 0" TERM; echo ready; read line'
    steps: [wait: ready, signal: TERM]
  - name: it is allowed
    expect: {allow: ignored-signal}
  - name: ignore names it
    ignore: TERM
  - name: an alive follows
    steps: [wait: ready, signal: TERM, alive: 10ms, type: "\n"]
  - name: the signal ends no program
    steps: [wait: ready, signal: WINCH, type: "\n"]
  - name: an earlier signal was taken
    run: sh -c 'trap "trap \"\" TERM; echo stopping; read line; exit 0" TERM; echo ready; read line'
    steps: [wait: ready, signal: TERM, wait: stopping, signal: TERM, type: "\n"]
  - name: one of the group takes it
    run: sh -c 'trap "" INT; env --default-signal sh -c "echo ready; exec sleep 1000"; exit 0'
    steps: [wait: ready, key: ctrl-c]
  # want: fail hang/signal-ignored
  - name: CONT after it hides nothing
    run: sh -c 'trap "" TERM; echo ready; read line'
    steps: [wait: ready, signal: TERM, signal: CONT, type: "\n"]
