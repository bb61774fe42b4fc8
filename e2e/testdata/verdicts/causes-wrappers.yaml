parallel: true
defaults:
  dir: causes
  needs: [python3, node, bash]
  tty: false
  steps: [wait: ready, wait: {blocked: any}, signal: TERM]
  expect: {within: 1s}
cases:
  # want: fail leak/not-forwarded
  # says: Start python3 with `exec`
  - {name: sh dies, run: sh -c 'python3 hangs.py slow; :'}
  # want: fail leak/not-forwarded
  - {name: Python dies over a child that wakes by itself, run: python3 hangs.py wrap node hangs.js slow, steps: &ticking [wait: ready, signal: TERM]}
  # want: fail leak/not-forwarded
  # says: Have node pass TERM on
  - {name: Node dies, run: node hangs.js wrap python3 hangs.py slow}
  # want: fail leak/not-forwarded
  - {name: Node dies over a Node that chatters, run: node hangs.js wrap node hangs.js chatter, steps: [wait: tick, signal: TERM]}
  # want: fail leak/not-forwarded
  - {name: Node dies over Go that wakes by itself, run: node hangs.js wrap hangs tick-with-no-handler, steps: *ticking}
  # want: fail leak/not-forwarded
  # says: under it ended after TERM
  - name: Node tells only the shell in between
    run: node hangs.js forward sh -c 'python3 hangs.py tick; :'
    steps: *ticking
    expect: {within: 10s}
  # want: fail leak/not-forwarded
  # says: a process group of its own
  - name: a child has left the group
    run: sh -c 'setsid python3 hangs.py slow & wait'
    steps: [wait: ready, wait: {blocked: any}, {signal: TERM, to: group}]
  # want: fail hang/not-forwarded
  # says: got TERM but is waiting for python3
  - {name: bash has a trap that cannot run, run: bash -c 'trap exit TERM; python3 hangs.py tick; :', steps: *ticking}
  # want: fail hang/not-forwarded
  - {name: Python waits, run: python3 hangs.py wrap-deaf node hangs.js default}
  # want: fail hang/not-forwarded
  - {name: Python collects the output, run: python3 hangs.py wrap-collecting python3 hangs.py default}
  # want: fail hang/not-forwarded
  - {name: Node waits, run: node hangs.js wrap-deaf python3 hangs.py default}
  # want: fail hang/not-forwarded
  - {name: Go waits, run: hangs wrap python3 hangs.py default}

  # want: fail hang
  - {name: sh forwards to a slow child, run: sh -c 'python3 hangs.py tick & trap "kill $!; wait" TERM; wait', steps: *ticking}
  # want: fail hang
  - {name: Node forwards to a slow child, run: node hangs.js forward node hangs.js slow, steps: *ticking}
  # want: fail leak
  - {name: Python forwards from sigwait and leaves, run: python3 hangs.py forward-and-leave python3 hangs.py slow}
  # want: fail leak
  - name: sh tells its whole group
    run: sh -c 'trap "trap - TERM; kill -- -$$" TERM; sh -c "python3 hangs.py tick; :" & wait'
    steps: *ticking
  # want: fail hang
  - name: sh waits for the child that it told, and not the other
    run: sh -c 'sleep 1000 & python3 hangs.py slow & trap "kill $!; wait $!" TERM; wait'
  # want: fail hang
  - {name: a trap that is slow itself, run: sh -c 'trap "sleep 1000" TERM; sleep 1000 & echo ready; wait'}
  # want: fail hang
  - {name: Python has a helper and is slow itself, run: python3 hangs.py helper-then-sleep sleep 1000}
  # want: fail hang
  - {name: Go has a helper and is slow itself, run: hangs helper-then-sleep sleep 1000}
  # want: fail hang
  - {name: a deaf Node server has a helper, run: node hangs.js server-with-helper sleep 1000}
  # want: fail hang
  - {name: Node reads the end of a stream after the signal, run: node hangs.js forward node hangs.js slow-after-eof}
  # want: fail hang
  - name: sh passes on another signal
    run: sh -c 'python3 hangs.py slow-on-quit & trap "kill -QUIT $!; wait" TERM; wait'
  # want: fail hang
  - name: sh passes on only the first of two
    run: sh -c 'python3 hangs.py slow & trap "kill $!; trap true TERM" TERM; while :; do wait; done'
    steps: [wait: ready, wait: {blocked: any}, signal: TERM, wait: {blocked: any}, signal: TERM]
