parallel: true
defaults:
  tty: false
  setup: sh -c 'node database.js & until test -e "$TMP/up"; do sleep 0.05; done'
  steps: [wait: listening, signal: TERM]
  expect: {within: 2s}
cases:
  # want: fail hang/open-dependency
  - {name: "forgets the database", run: node app.js forgets}
  - {name: "closes it", run: node app.js closes}
  # want: fail hang
  - {name: "merely slow, with the database still open", run: node app.js slow}
