parallel: true
defaults:
  tty: false
  steps: [wait: ready, alive: 500ms, signal: TERM]
cases:
  - {name: "stdin is an open pipe", run: python3 service.py console $TMP/state}
  # want: fail step
  - {name: "it ends with stdin", run: python3 service.py console $TMP/state, stdin: /dev/null}
  - {name: "it outlives stdin", run: python3 service.py daemon $TMP/state, stdin: /dev/null}
  - name: "stdin is that file, and stdout still a terminal"
    run: sh -c 'read -r line; test -t 1 && ! test -t 0 && echo "got $line"'
    tty: true
    files: {input: "first\nsecond\n"}
    stdin: $TMP/input
    steps: [wait: got first]
  - {name: "root may read anything", run: &shadow [sh, -c, 'echo ready; trap "exec test -r /etc/shadow" TERM; read x'], dir: /, needs: root}
  # want: fail exit
  - {name: "the user may not", run: *shadow, dir: /, user: nobody, needs: root}
  - name: "the user owns the scratch folder and the terminal"
    matrix: {WHO: [nobody, "65534"]}
    run: sh -c 'test -O "$TMP" && test -O "$(tty)" && touch "$TMP/made" && echo "I am $(id -u):$(id -g)."'
    tty: true
    user: $WHO
    needs: root
    steps: [wait: "I am 65534:65534."]
    expect: {files: {$TMP/made: exists}}
