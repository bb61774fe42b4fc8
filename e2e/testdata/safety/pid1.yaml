# On a faulty sigtest these helpers would signal PID 1 of the namespace that it runs in.
# So the file does not load without the variables that its test sets, in a throw-away namespace.
defaults:
  pid1: true
  tty: false
  run: sh -c 'trap "exit 7" USR1; echo $$ > $TMP/pid; echo ready; read line'
  steps: [wait: ready, exec: "sh -c 'kill -USR1 $(cat $TMP/pid)'"]
  expect: {exit: 7}
cases:
  - name: a pid file reaches the target
  - name: so does PID
    steps: [wait: ready, exec: test $PID = 1, exec: "sh -c 'kill -USR1 $PID'"]
  - name: an exec sees the target's processes and no others
    steps: [wait: ready, exec: {run: cat /proc/1/cmdline, output: read line}, exec: test ! -e /proc/$BYSTANDER, signal: USR1]
  - name: an exec has no more privilege than the setup
    setup: sh -c 'grep -E "^(Uid|Cap(Inh|Prm|Eff|Amb))" /proc/self/status > $TMP/setup'
    steps: [wait: ready, exec: "sh -c 'grep -E \"^(Uid|Cap(Inh|Prm|Eff|Amb))\" /proc/self/status | diff $TMP/setup -'", signal: USR1]
  - name: the namespace's end is no failure of a command, and later ones still run
    steps:
      - wait: ready
      - exec: sh -c 'kill -USR1 $PID; sleep 1000'
      - exec: {run: "sh -c 'kill -0 $PID 2>/dev/null || echo gone'", output: gone}
  # want: fail step
  # says: death by KILL
  - name: but another KILL is
    steps: [wait: ready, exec: sh -c 'kill -KILL $$']
  - name: a teardown reaches what the setup started
    setup: sh -c 'sleep 1000 > /dev/null 2>&1 & echo $! > $TMP/backend'
    teardown: sh -c 'test -d /proc/$(cat $TMP/backend) && kill $(cat $TMP/backend)'
  - name: no helper reaches anything else
    setup: &outside sh -c '! kill $BYSTANDER'
    teardown: [*outside, "sh -c 'kill -USR1 $(cat $TMP/pid)'"]
    steps: [wait: ready, exec: *outside, signal: USR1]
