parallel: true
x-hangs: &hangs {within: 300ms}
x-ctrl-c: &ctrl-c [wait: ready, hold: /, key: ctrl-c]
defaults:
  needs: node
  env: {CODE: ""}
  files:
    main.js: |
      // The client gets a whole answer, but the handler keeps the connection busy.
      const server = require('http').createServer((_, res) => res.writeHead(200, {'Content-Length': 2}).write('ok'));
      for (const s of ['SIGINT', 'SIGTERM']) process.on(s, () => {
        $CODE
      });
      server.listen(process.env.PORT, '127.0.0.1', () => console.log('ready'));
  steps: [wait: ready, hold: /, signal: TERM]
cases:
  # want: fail hang/open-connection
  # says: When stopping, close idle connections, answer with `Connection: close`, and give the rest a deadline.
  - {name: Go, run: programs open-connection wait, expect: *hangs}
  - {name: Go with a deadline, run: programs open-connection deadline}
  - {name: Go under Ctrl-C, run: programs open-connection deadline, steps: *ctrl-c}

  # want: fail hang/open-connection
  - {name: Node, run: node $TMP/main.js, env: {CODE: server.close();}, expect: *hangs}
  - &node
    name: Node with a deadline
    run: node $TMP/main.js
    env:
      CODE: |
        server.close();
        server.closeIdleConnections();
        setTimeout(() => server.closeAllConnections(), 5000).unref();
  - {<<: *node, name: Node under Ctrl-C, steps: *ctrl-c}

  # want: fail hang/open-connection
  - {name: Python, run: python3 ../faults/keepalive-idle-blocks/bad.py, expect: {within: 1s}}
  - {name: Python shuts down reads, run: python3 ../faults/keepalive-idle-blocks/good.py}

  # want: fail hang/open-connection
  # says: When stopping, end each connection as its protocol says, and give the rest a deadline.
  - {name: another protocol, run: programs open-connection wait, steps: &bare [wait: ready, hold: "tcp://127.0.0.1:$PORT", signal: TERM], expect: *hangs}
  - {name: the same with a deadline, run: programs open-connection deadline, steps: *bare}
