parallel: true
defaults:
  run: python3 form.py
  env: {LC_ALL: C}
  timeout: 4s
cases:
  - name: "a repeated digit"
    steps: [wait: "loaded 100000000 rows", type: q]
  - name: "blanks drawn as a move"
    steps: [wait: {regex: 'Save changes\? +\[y/n\]'}, type: q]
  # want: fail step
  - name: "a number that is never shown"
    steps: [wait: "loaded 10 rows", type: q]
  - name: "one step to the right"
    run: [printf, 'disk\033[Cfull\n']
    expect: {output: {line: disk full}}
  # want: fail output
  - name: "never, across a move"
    run: [printf, 'disk\033[Cfull\n']
    expect: {never: disk full}
  - name: "a colour is no blank"
    run: [printf, 'disk\033[1mfull\033[m\n']
    expect: {output: {line: diskfull}}
