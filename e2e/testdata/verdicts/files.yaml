parallel: true
defaults:
  dir: $TMP
  files: {config: "old\n", "odd[1]{a,b}/star*": x}
  run: sh -c 'mkdir -p a/b; touch out.x1 a/b/.deep.tmp; echo done > part1; echo half > part2; eval "$ACTION"; echo ready; read line'
  env: {ACTION: ""}
  steps: [wait: ready, signal: TERM]
cases:
  # want: fail file
  # says: to be absent, but $TMP/
  - name: a glob finds what is left
    expect: {files: {"out.??": absent}}
  # want: fail file file file
  - name: at any depth, dot files too
    expect: {files: {"**/*.tmp": absent, "$TMP/**.tmp": absent, "a/**": absent}}
  - name: a star stays in its folder, and a folder is not under itself
    env: {ACTION: mkdir empty}
    expect: {files: {"*.tmp": absent, "empty/**": absent, "config/*": absent, "missing/*": absent}}
  - name: nothing else is syntax
    env: {NAME: "out.*"}
    expect: {files: {"odd[1]{a,b}/s*": exists, 'odd[1]{a,b}/star\*': exists, $NAME: absent, "$NAME?": absent, 'out\*': absent}}
  - name: all that match are removed
    env: {ACTION: 'trap "rm part?; exit 0" TERM'}
    steps: [wait: ready, wait: {file: "p*2"}, signal: TERM]
    expect: {files: {"part*": removed}}
  # want: fail file file
  # says: but $TMP/part2 does not (5 bytes)
  # says: $TMP/part2 holds:
  # says:   half
  - name: all that match must hold the text, and one must match
    expect: {files: {"part?": {contains: done}, "*.json": exists}}

  - name: unchanged
    setup: sh -c 'echo more >> config'
    env: {ACTION: touch config}
    expect: {files: {config: unchanged, "con*": unchanged, $SPEC_DIR/files.yaml: unchanged}}
  # want: fail file
  # says: to be unchanged, but
  - name: changed
    matrix: {CHANGE: ["echo new > n; touch -r config n; cp -p n config", chmod 600 config, rm config, touch config2]}
    env: {ACTION: $CHANGE}
    expect: {files: {"config*": unchanged}}
  # want: error setup
  - name: nothing to keep unchanged
    expect: {files: {cnofig: unchanged}}

  # want: error setup setup
  # says: write `unchanged`
  - name: an old file proves nothing
    expect: {files: {$SPEC_DIR/files.yaml: exists, "$SPEC_DIR/file?.yaml": {contains: parallel}}}
  # want: fail step
  # says: is there from before this run
  - name: nor meets a wait
    steps: [{wait: {file: $SPEC_DIR/files.yaml}, timeout: 100ms}]
  - name: one from files or setup does
    setup: touch made
    expect: {files: {config: {contains: old}, made: exists}}

  - name: a command judges what is left, before the teardown
    env: {ACTION: 'trap "echo saved > state; exit 0" TERM'}
    teardown: rm state
    expect: {exec: [test -s state, {run: cat state, output: saved}]}
  # want: fail exec exec
  # says: exec `test -s state` ended with exit code 1
  - name: each one that fails is reported
    expect: {exec: [test -s state, "true", {run: cat config, output: new}]}
  # want: fail file
  - name: a star goes through a link to a folder
    env: {ACTION: ln -s a/b link}
    expect: {files: {"l*/*.tmp": absent}}
  # want: fail step
  # says: from before this run
  - name: the first run's file does not show that the second is ready
    run: sh -c 'test -e pid || touch pid; echo ready; read line'
    steps: [wait: {file: pid}, wait: ready, signal: KILL, restart, {wait: {file: pid}, timeout: 200ms}, signal: TERM]
  - name: but one that it writes again does
    run: sh -c 'touch pid; read line'
    steps: [wait: {file: pid}, signal: KILL, restart, wait: {file: pid}, signal: TERM]
