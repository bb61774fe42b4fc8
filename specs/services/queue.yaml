# A worker takes jobs from Redis. One that it has taken must be done exactly once, across a stop and a restart.
defaults:
  needs: redis-server
  tty: false
  dir: $TMP
  ports: [DB]
  setup:
    - run: redis-server --bind 127.0.0.1 --port $DB --save ""
      ready: Ready to accept connections
    - redis-cli -p $DB rpush jobs invoice
  files:
    worker.sh: |
      trap 'stopping=yes' TERM # A shell runs this between two commands.
      echo ready
      until [ "$stopping" ]; do
        job=$(redis-cli -p $DB blmove jobs taken left right 0.2)
        [ "$job" ] || continue
        sleep 1
        redis-cli -p $DB lmove taken done left right
      done
  run: sh worker.sh
  steps:
    - wait: ready
    - wait: {exec: {run: redis-cli -p $DB llen taken, output: {line: "1"}}}
    - signal: TERM
    - restart
    - wait: ready
    - signal: TERM
  expect:
    exit: 0
    exec: {run: redis-cli -p $DB llen done, output: {line: "1"}}
cases:
  - name: finishes the job that it has taken
