parallel: true
defaults:
  run: "true"
cases:
  # want: fail leak
  # says: sleep (pid
  - name: a daemon in a session of its own is a leak
    matrix: {TTY: [true, false]}
    tty: $TTY
    run: sh -c '(setsid sleep 1000 </dev/null >/dev/null 2>&1 &)'
  - name: an allowed leak
    run: sh -c 'sleep 1000 & :'
    expect: {allow: leaks}
  - name: a survivor that never stops writing
    matrix: {TTY: [true, false]}
    tty: $TTY
    run: sh -c 'yes & read line'
    steps: [wait: y, signal: TERM]
    expect: {allow: leaks}
  - name: what a helper leaves running lives on, and is no leak
    dir: $TMP
    setup: [sh -c 'sleep 1000 & echo $! > pid']
    run: sh -c 'kill -0 $(cat pid)'
    teardown: [sh -c 'kill -0 $(cat pid)']
  - name: and its output is read
    dir: $TMP
    setup: [sh -c '(flood 2 x; touch done) & :']
    run: cat
    steps: [wait: {file: done}, signal: TERM]
  # want: error setup
  # says: setup `false` ended with exit code 1
  - name: a failing setup
    setup: "false"
  # want: error setup setup
  - name: every teardown runs
    teardown: ["false", no-such-program]
  # want: fail exit setup
  - name: a teardown runs after a failure
    run: "false"
    teardown: "false"
  # want: error setup
  # says: still running after 200ms
  - name: a setup that hangs
    timeout: 200ms
    setup: sleep 1000
  # want: error setup
  # says: not found in any folder of PATH
  - name: a missing program
    run: no-such-program
  # want: error setup
  # says: /testdata/verdicts
  - name: a missing file
    run: ./no-such-program
  # want: error setup
  # says: /testdata/verdicts/nowhere
  - name: a missing folder
    dir: nowhere
  # want: error setup
  # says: interpreter
  - name: a missing interpreter
    matrix: {SIG: [HUP]}
    ignore: $SIG
    files: {script: "#!/bin/sh\r\n"}
    run: $TMP/script
  # want: error setup
  # says: chmod +x
  - name: a file that is not a program
    run: ./surroundings.yaml
  # want: skip
  # says: needs no-such-program
  - name: needs
    needs: [sh, no-such-program]
  # want: skip
  # says: not today
  - name: skip
    skip: not today
  - name: the case's PATH finds the program
    env: {PATH: "$TMP/bin:$PATH"}
    files: {bin/greet: "#!/bin/sh\necho hello\n"}
    run: greet
    expect: {output: hello}
  - name: variables
    matrix: {N: ["010"]}
    env: {HOME: null, WORDS: "a  *", BOTH: $N-$WORDS}
    run: [sh, -c, 'printenv N BOTH CASE PORT TMP SPEC_DIR SIGTEST; ! printenv HOME && printf "<%s>\n" "$@"', sh, $WORDS, \$N, $lower]
    expect:
      exact: true
      output:
        - line: "010"
        - line: 010-a  *
        - line: variables [N=010]
        - line: $PORT
        - line: $TMP
        - line: $SPEC_DIR
        - line: $SIGTEST
        - line: <a  *>
        - line: <\$N>
        - line: <$lower>
  - name: files that are right
    dir: $TMP
    run: sh -c 'printf "one\ntwo\n" > made'
    expect: {files: {made: {contains: "e\ntw"}, other: absent, .: exists}}
  # want: fail file file file file
  - name: files that are wrong
    dir: $TMP
    run: sh -c 'echo one > made; touch there; mkfifo fifo'
    expect: {files: {made: {contains: two}, there: absent, other: exists, fifo: {contains: x}}}
  - name: ignore
    ignore: [HUP, TERM, CHLD, RTMIN+1]
    run: grep ^Sig /proc/self/status
    expect: {output: {line: "SigIgn:\t0000000400014001"}}
  - name: a file that an allowed leak has yet to write is waited for
    dir: $TMP
    run: sh -c '(while kill -0 $$ 2>/dev/null; do :; done; sleep 0.1; touch late; exec sleep 1000) & :'
    expect: {allow: leaks, files: {late: exists}}
