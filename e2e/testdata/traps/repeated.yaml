# Races that a plainer harness loses some of the time. Each case is run many times.
parallel: true
cases:
  - name: no output is lost at the exit
    matrix: {TTY: [true, false]}
    tty: $TTY
    run: printf 'first\nlast'
    expect: {output: [first, last]}
  - name: nor when a grandchild holds the terminal
    run: sh -c 'sleep 1000 & echo last'
    expect: {output: last, allow: leaks}
  - name: a hangup reaches the whole job while other cases fork
    run: sh -c 'sleep 1000 & echo ready; wait'
    steps: [wait: ready, hangup]
    expect: {exit: {signal: HUP}}
  - name: and the terminal is gone by then
    run: sh -c 'trap "test -t 0; exit \$((\$? + 10))" HUP; echo ready; while :; do :; done'
    steps: [wait: ready, hangup]
    expect: {exit: 11}
  - name: a child that has been killed is no leak
    run: sh -c 'sleep 1000 & kill $!'
  - name: two signals do not merge
    run: sh -c 'n=0; trap "n=\$((n + 1)); test \$n = 2 && exit 2" USR1; echo ready; while :; do read line; done'
    steps: [wait: ready, wait: {blocked: read}, signal: USR1, signal: USR1]
    expect: {exit: 2}
  - name: Ctrl-C discards no output and leaves no echo
    run: sh -c 'echo ready; read line; seq 500; touch "$TMP/written"; exec cat'
    steps: [wait: ready, type: "\n", wait: {file: $TMP/written}, key: ctrl-c]
    expect: {output: [{line: "1"}, {line: "500"}], never: ^C}
  - name: Ctrl-Z is not discarded
    run: cat
    steps: [type: "a\n", wait: a, key: ctrl-z, wait: {state: stopped}, signal: KILL]
    expect: {output: {line: a}, exact: true}
  - name: a case gets a terminal as new
    run: sh -c 'stty -a; echo ready; stty raw -echo rows 5; printf "\033[?25lbye"'
    expect: {output: [rows 24, " icanon", {line: ready}], never: -icanon, allow: dirty-terminal}
  - name: and no input of the case before
    run: sh -c 'echo ready; read line; echo "<$line>"; exec sleep 1000'
    steps: [wait: ready, type: "own\nleft over\n", wait: <own>, signal: TERM]
  - name: and an empty folder
    run: sh -c 'ls -A "$TMP"; stat -c %a "$TMP"; touch "$TMP/litter"'
    expect: {output: {line: "700"}, exact: true}
  - name: and one with its own permissions
    run: sh -c 'ls -A "$TMP"; stat -c %a "$TMP"; chmod 777 "$TMP"'
    expect: {output: {line: "700"}, exact: true}
  - name: a signal does not come between the word and the wait
    needs: perl
    run: [perl, -e, '\$SIG{TERM} = sub { $stop = 1 }; syswrite STDOUT, "ready\n"; $n++ for 1 .. 2000; sleep 1000']
    steps: [wait: ready, signal: TERM]
    expect: {exit: 0}
  - name: a terminal keeps no size, flag or pause of the case before
    needs: perl
    run:
      - perl
      - -MPOSIX
      - -e
      - |
        syswrite STDOUT, `stty size` . (fcntl(STDIN, F_GETFL, 0) & O_NONBLOCK ? "non-blocking\n" : "");
        system "stty rows 5";
        fcntl STDIN, F_SETFL, O_NONBLOCK;
        tcflow 1, TCOOFF;
    expect: {output: {line: 24 80}, exact: true}
  - name: echo that is turned off after the prompt, and on again after the answer
    run: sh -c 'echo ready; stty -echo; read line; echo $line; stty echo'
    steps: [wait: ready, type: "again\n"]
    expect: {output: [ready, {line: again}], exact: true}
  - name: echo that is turned on after the prompt
    run: sh -c 'stty -echo; echo ready; stty echo; read line'
    steps: [wait: ready, type: "typed\n"]
    expect: {output: ready, exact: true}
  - name: a terminal keeps no mode of the case before
    run: sh -c 'stat -c "found %a" $(tty); chmod 666 $(tty)'
    expect: {output: found, never: found 666}
  - name: nor a folder its attributes
    needs: python3
    run: [python3, -S, -c, 'import os, sys; print("found", os.listxattr(sys.argv[1])); os.setxattr(sys.argv[1], "user.mark", b"1")', $TMP]
    expect: {output: {line: "found []"}}
  # want: fail exit
  - name: an end that comes with the signal's answer is no hang
    run: sh -c 'trap "exit 0" TERM; echo ready; read line'
    steps: [wait: ready, signal: TERM]
    expect: {hang: 1m}
