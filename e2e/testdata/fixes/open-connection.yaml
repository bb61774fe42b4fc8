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
    client.py: |
      import signal, socket
      with socket.create_server(("127.0.0.1", 0)) as listener:
          conn = socket.create_connection(listener.getsockname())
          peer, _ = listener.accept()
      stopping = False
      def stop(*_):
          global stopping
          stopping = True
          $CODE
      signal.signal(signal.SIGTERM, stop)
      conn.settimeout(${DEADLINE:-None})
      print("ready", flush=True)
      while not stopping:
          try:
              conn.recv(1)
          except socket.timeout:
              pass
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
  # says: When stopping, shut the connection down, or give its reads a deadline.
  - {name: a client, run: python3 $TMP/client.py, steps: &client [wait: ready, wait: {blocked: read}, signal: TERM], expect: *hangs}
  - {name: the client shuts it down, run: python3 $TMP/client.py, env: {CODE: conn.shutdown(socket.SHUT_RDWR)}, steps: *client}
  - {name: the client has a deadline, run: python3 $TMP/client.py, env: {DEADLINE: "0.2"}, steps: [wait: ready, signal: TERM]}
