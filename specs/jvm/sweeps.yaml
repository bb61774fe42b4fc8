# A signal at each system call of the runtime's shutdown.
parallel: true
cases:
  # Wherever it comes, a second signal neither hangs the shutdown nor cuts a hook short.
  - name: second signal at every call
    matrix: {SECOND: [INT, TERM]}
    # The output of a moved run is not judged, so tee keeps it in a file.
    run: sh -c 'mkfifo "$TMP/pipe"; tee "$TMP/out" <"$TMP/pipe" & exec "$0" fixture sigterm >"$TMP/pipe"' ${SIGTEST_TARGET:-$SIGTEST}
    sweep: calls
    steps:
      - wait: {line: ready}
      - signal: TERM
      - signal: $SECOND
    expect:
      exit: {code: 143}
      never: BUG
      exec: grep -x "hook a" $TMP/out
