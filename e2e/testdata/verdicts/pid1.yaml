# TestPID1AsAnOrdinaryUser runs a copy of this file, so it needs no other.
parallel: true
defaults:
  needs: pid1
  pid1: true
  matrix: {TTY: [true, false]}
  tty: $TTY
  steps: [wait: ready, signal: TERM]
cases:
  - name: is PID 1 with a /proc of its own
    run: sh -c 'trap "exit 0" TERM; echo pid $$ sees /proc/[0-9]*; echo ready; sleep 1000 & wait'
    expect: {exit: 0, output: {line: pid 1 sees /proc/1}}
  - name: has the user and the capabilities of any other process
    setup: sh -c 'grep -E "^(Uid|Gid|Cap(Inh|Prm|Eff|Amb))" /proc/self/status > $TMP/outside'
    run: sh -c 'echo ready; read line; grep -E "^(Uid|Gid|Cap(Inh|Prm|Eff|Amb))" /proc/1/status | diff $TMP/outside -'
    steps: [wait: ready, type: "\n"]
  # want: fail hang/pid1-no-handler
  - name: has no default action for TERM
    run: sleep 1000
    steps: [wait: {blocked: sleep}, signal: TERM]
    expect: {within: 200ms}
  - name: dies of KILL, and starts again
    run: sh -c 'trap "exit 3" TERM; echo ready as $$; sleep 1000 & wait'
    steps: [wait: {line: ready as 1}, signal: KILL, restart, wait: {line: ready as 1}, signal: TERM]
    expect: {exit: 3}
  - name: finishes a request
    run: server
    steps: [wait: {port: $PORT}, load: /, request: /slow, signal: TERM]
    expect: {exit: 0}
  # want: fail leak/not-forwarded request
  - name: takes its children's requests with it
    run: sh -c 'trap "exit 0" TERM; server & wait'
    steps: [wait: ready, request: /slow, signal: TERM]
  - name: gets Ctrl-C
    matrix: {TTY: [true]}
    run: sh -c 'trap "exit 4" INT; echo ready; read line'
    steps: [wait: {blocked: read}, key: ctrl-c]
    expect: {exit: 4}
  # want: error setup
  # says: there is no such file
  - name: a missing program is not the host's refusal
    run: ./missing
  # want: fail hang/not-forwarded
  # says: Start server with `exec`
  - name: a wrapper that waits for a server
    run: sh -c 'server; echo ended'
    expect: {within: 200ms}
  # want: fail leak/not-forwarded
  # says: the kernel then killed server
  - name: the same under an init
    needs: [pid1, tini]
    run: tini -- sh -c 'server; echo ended'
    steps: [wait: ready, wait: {blocked: any}, signal: TERM]
  - name: which can be allowed
    needs: [pid1, tini]
    run: tini -- sh -c 'server; echo ended'
    expect: {allow: leaks}
  # want: fail leak/not-forwarded
  - name: a worker with a handler of its own
    needs: [pid1, node]
    run: [sh, -c, 'trap "exit 0" TERM; node -e "$0" & wait', "process.on('SIGTERM', () => process.exit(0)); setInterval(() => {}, 1e6); console.log('ready')"]
    steps: [wait: ready, wait: {blocked: any}, signal: TERM]
  - name: but not one with only its runtime's
    needs: [pid1, node]
    run: [sh, -c, 'trap "exit 0" TERM; node -e "$0" & wait', "setInterval(() => {}, 1e6); console.log('ready')"]
    steps: [wait: ready, wait: {blocked: any}, signal: TERM]
  - name: nor a server that was told
    run: sh -c 'trap "kill \$child; wait; exit 0" TERM; server & child=$!; wait'
  # want: fail step
  - name: a check that the namespace's end cuts short is run again
    run: sh -c 'trap "read line; exit 0" TERM; echo ready; read line'
    steps: [wait: ready, signal: TERM, type: "\n", exec: "sh -c 'while kill -0 $PID 2>/dev/null; do :; done; false'"]
  # want: fail leak
  # says: ended without waiting for
  - name: a worker that is told and not waited for
    files: {worker: "#!/bin/sh\ntrap 'echo flushing; sleep 1000' TERM; echo ready; sleep 1000 & wait\n"}
    run: sh -c '"$TMP/worker" & trap "kill $!; exit 0" TERM; wait'
    steps: [wait: ready, wait: {blocked: any}, signal: TERM]
  # want: fail leak
  - name: a server that a stop command leaves behind
    run: sh -c 'trap "exit 0" TERM; server & wait'
    steps: [wait: ready, stop: sh -c 'kill $PID']
  - name: a fork server ends with its parent
    needs: [pid1, python3]
    run: python3 $TMP/pool.py
    files:
      pool.py: |
        import multiprocessing, signal, sys, time
        if __name__ == "__main__":
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
            with multiprocessing.get_context("forkserver").Pool(1) as pool:
                pool.apply(abs, (1,))
                print("ready", flush=True)
                time.sleep(1000)
    steps: [wait: ready, wait: {blocked: any}, signal: TERM]
