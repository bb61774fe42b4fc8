parallel: true
defaults:
  tty: false
  steps: [wait: ready, signal: TERM]
cases:
  # want: fail hang/waits-for-input
  # says: Do not wait for the read when stopping: leave it to a daemon thread, or close stdin in the handler.
  - {name: a pool reads, run: python3 ../remedies/rpc.py pool, expect: {within: 500ms}}
  - {name: a daemon thread reads, run: python3 ../remedies/rpc.py daemon}
  - name: the handler closes it
    run: [node, -e, "process.stdin.resume(); process.on('SIGTERM', () => process.stdin.destroy()); console.log('ready')"]
    needs: node
