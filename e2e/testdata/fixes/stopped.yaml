parallel: true
defaults:
  run: server
cases:
  # want: fail hang/stopped
  # says: Send CONT after the signal, or find what stops it: STOP, Ctrl-Z, or using the terminal from the background.
  - name: TERM alone
    steps: [wait: ready, key: ctrl-z, wait: {state: stopped}, signal: TERM]
    expect: {within: 300ms}
  - name: TERM and CONT
    files:
      stop.sh: |
        pid=$1
        kill -TERM "$pid"; kill -CONT "$pid"
    steps: [wait: ready, key: ctrl-z, wait: {state: stopped}, exec: sh $TMP/stop.sh $PID]
    expect: {output: stopped}
