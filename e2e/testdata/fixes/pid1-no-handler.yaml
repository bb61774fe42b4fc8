# The fix for sh is the script in not-forwarded.yaml, which runs it as PID 1 too.
parallel: true
x-hangs: &hangs {within: 300ms}
x-ctrl-c: &ctrl-c [wait: ready, key: ctrl-c]
defaults:
  pid1: true
  needs: [pid1, node]
  env: {HANDLER: none, CODE: ""}
  files:
    main.js: |
      const server = require('http').createServer();
      $CODE
      server.listen(process.env.PORT, '127.0.0.1', () => console.log('ready'));
    main.py: |
      import signal, sys, time
      $CODE
      print("ready", flush=True)
      time.sleep(1000)
  steps: [wait: ready, wait: {blocked: any}, signal: TERM]
cases:
  # want: fail hang/pid1-no-handler
  # says: Handle TERM and exit, or run it under an init such as tini (docker run --init).
  - {name: no init, run: server, expect: *hangs}
  - {name: tini, run: tini -- server, needs: [pid1, tini]}
  - {name: tini under Ctrl-C, run: tini -- server, needs: [pid1, tini], steps: *ctrl-c}

  # want: fail hang/pid1-no-handler
  - {name: Node, run: node $TMP/main.js, expect: *hangs}
  # want: fail hang/pid1-no-handler
  - name: Node with a handler for TERM alone, under Ctrl-C
    run: node $TMP/main.js
    env: {CODE: "process.on('SIGTERM', () => server.close())"}
    steps: [wait: ready, wait: {blocked: any}, key: ctrl-c]
    expect: *hangs
  - &node
    name: Node with a handler
    run: node $TMP/main.js
    env: {CODE: "for (const s of ['SIGINT', 'SIGTERM']) process.on(s, () => server.close())"}
  - {<<: *node, name: Node under Ctrl-C, steps: *ctrl-c}

  # want: fail hang/pid1-no-handler
  - {name: Python, run: python3 $TMP/main.py, expect: *hangs}
  - &python
    name: Python with a handler
    run: python3 $TMP/main.py
    env: {CODE: "signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))"}
  - {<<: *python, name: Python under Ctrl-C, steps: *ctrl-c}
