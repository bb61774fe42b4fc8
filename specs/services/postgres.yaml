# PostgreSQL with a transaction under way. It refuses to run as root, so it gets a user.
parallel: true
defaults:
  needs: [root, initdb]
  user: postgres
  tty: false
  dir: $TMP
  env:
    PATH: /usr/lib/postgresql/15/bin:$PATH # where Debian keeps the server
    PGHOST: 127.0.0.1
    PGPORT: $PORT
    PGUSER: postgres
  setup: setpriv --reuid postgres --regid postgres --clear-groups initdb --no-sync --auth trust data
  run: postgres -D data -h 127.0.0.1 -k $TMP
x-steps:
  - &ready {wait: {exec: pg_isready}}
  - &table {exec: psql -c 'create table orders (item int)'}
  - &order psql -c begin -c 'insert into orders values (7)' -c 'select pg_sleep(1)' -c commit
cases:
  - name: TERM waits for the commit
    steps:
      - *ready
      - *table
      - client: {run: *order, ready: INSERT, output: COMMIT}
      - signal: TERM
    expect: {exit: 0}

  - name: INT rolls it back
    steps:
      - *ready
      - *table
      - client: {run: *order, ready: INSERT, exit: 2}
      - signal: INT
      - restart
      - *ready
      - exec: {run: psql -Atc 'select count(*) from orders', output: {line: "0"}}
      - signal: INT
    expect: {exit: 0}
