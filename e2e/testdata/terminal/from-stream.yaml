parallel: true
defaults:
  steps: [wait: "row 1", wait: {blocked: read}, signal: TERM]
cases:
  - name: "data on stdout, the notice on stderr"
    matrix: {ROWS: [1, 3]}
    run: sh export.sh 2 $ROWS
    expect: &streams
      output: {text: interrupted, from: stderr}
      once: {line: row 1, from: stdout}
      never: [{regex: '^inter', from: stdout}, {text: row, from: stderr}]
  - {name: "on pipes too", run: sh export.sh 2 1, tty: false, expect: *streams}
  # want: fail output
  - {name: "the notice is not on stderr", run: sh export.sh 1 1, expect: {output: {text: interrupted, from: stderr}}}
  # want: fail output
  - {name: "the notice is in the data", run: sh export.sh 1 1, tty: false, expect: {never: {text: interrupted, from: stdout}}}
  - name: "an item with no from sees both"
    run: sh export.sh 2 1
    expect: {output: {text: row 1, from: stdout}, once: interrupted}
  # want: fail terminal
  - name: "stderr still reaches the terminal"
    run: [sh, -c, 'printf "\033[?25lName:" >&2; read x']
    steps: [wait: {screen: "Name:"}, signal: TERM]
    expect: {output: {text: Name, from: stderr}}
