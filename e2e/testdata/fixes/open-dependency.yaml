parallel: true
defaults:
  env: {CODE: ""}
  files:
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
cases:
  # want: fail hang/open-dependency
  # says: When stopping, close the connections that it made, or give their reads a deadline.
  - {name: a client, run: python3 $TMP/client.py, steps: &client [wait: ready, wait: {blocked: read}, signal: TERM], expect: {within: 300ms}}
  - {name: the client shuts it down, run: python3 $TMP/client.py, env: {CODE: conn.shutdown(socket.SHUT_RDWR)}, steps: *client}
  - {name: the client has a deadline, run: python3 $TMP/client.py, env: {DEADLINE: "0.2"}, steps: [wait: ready, signal: TERM]}
