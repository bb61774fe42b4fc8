# sigtest's own start, run and end, with the signal at each system call.
cases:
  - name: leaves no folder, process or half-written report
    files:
      inner.yaml: "cases: [{name: a, run: 'true'}]"
    dir: $TMP
    env: {TMPDIR: $TMP}
    run: $SIGTEST run inner.yaml --junit report.xml
    tty: false
    sweep: calls
    steps: [signal: TERM]
    expect:
      leftovers: none
      files: {sigtest-*: absent}
      exec: sh -c '! test -e report.xml || grep -q "</testsuites>" report.xml'
