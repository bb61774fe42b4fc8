# These cases run in order, so that the loops do not take each other's CPU.
x-hangs: &hangs {within: 100ms}
x-ctrl-c: &ctrl-c [wait: ready, key: ctrl-c]
defaults:
  needs: node
  env: {CODE: ""}
  files:
    main.js: |
      for (const s of ['SIGINT', 'SIGTERM']) process.on(s, () => process.exit(0));
      console.log('ready');
      (async () => { $CODE })();
    main.py: |
      import signal, threading
      stop = threading.Event()
      for s in signal.SIGINT, signal.SIGTERM:
          signal.signal(s, lambda *_: stop.set())
      print("ready", flush=True)
      while $CODE:
          pass
  steps: [wait: ready, signal: TERM]
cases:
  # want: fail hang/busy-loop
  # says: Have the loop check for the request to stop.
  - {name: Go, run: programs busy-loop spin, expect: *hangs}
  - &go {name: Go checks, run: programs busy-loop check}
  - {<<: *go, name: Go under Ctrl-C, steps: *ctrl-c}

  # want: fail hang/busy-loop
  - {name: Java, run: java -cp $BUILT BusyLoop spin, steps: [wait: ready, signal: TERM, wait: closing], expect: *hangs}
  - &java {name: Java checks, run: java -cp $BUILT BusyLoop check}
  - {<<: *java, name: Java under Ctrl-C, steps: *ctrl-c}

  # want: fail hang/busy-loop
  # says: Return to the event loop now and then, since Node runs a signal's listeners only from there.
  - {name: Node, run: node $TMP/main.js, env: {CODE: "for (;;);"}, expect: *hangs}
  - &node {name: Node yields, run: node $TMP/main.js, env: {CODE: "for (;;) await require('timers/promises').setImmediate();"}}
  - {<<: *node, name: Node under Ctrl-C, steps: *ctrl-c}
  - {<<: *node, name: Node has a worker, env: {CODE: "new (require('worker_threads').Worker)('for (;;);', {eval: true});"}}

  # want: fail hang/busy-loop
  - {name: Python, run: python3 $TMP/main.py, env: {CODE: "True"}, expect: *hangs}
  - &python {name: Python checks, run: python3 $TMP/main.py, env: {CODE: not stop.is_set()}}
  - {<<: *python, name: Python under Ctrl-C, steps: *ctrl-c}
