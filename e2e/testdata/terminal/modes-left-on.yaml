parallel: true
defaults:
  run: sh modes.sh
  steps: [wait: ready, wait: {blocked: read}, signal: TERM]
cases:
  # want: fail terminal
  - {name: "mouse", env: {SET: "[?1000h"}}
  # want: fail terminal
  - {name: "all motion, in a list", env: {SET: "[?1006;1003h"}}
  # want: fail terminal
  - {name: "bracketed paste", env: {SET: "[?2004h"}}
  # want: fail terminal
  - {name: "focus events", env: {SET: "[?1004h"}}
  # want: fail terminal
  - {name: "kitty keyboard", env: {SET: "[>1u"}}
  # want: fail terminal
  - {name: "modifyOtherKeys", env: {SET: "[>4;2m"}}
  # want: fail terminal
  - {name: "scroll region", env: {SET: "[5;10r"}}
  # want: fail terminal
  - {name: "no wrapping", env: {SET: "[?7l"}}
  # want: fail terminal
  - {name: "red text", env: {SET: "[31m"}}
  # want: fail terminal
  - {name: "line drawing", env: {SET: "(0"}}
  # want: fail terminal
  - {name: "one of two put back", env: {SET: "[?1000h [?2004h", UNSET: "[?1000l"}}
  - {name: "mouse, put back", env: {SET: "[?1000h", UNSET: "[?1000l"}}
  - {name: "all motion, in a list, put back", env: {SET: "[?1006;1003h", UNSET: "[?1003l [?1006l"}}
  - {name: "paste and focus, put back", env: {SET: "[?2004h [?1004h", UNSET: "[?1004;2004l"}}
  - {name: "kitty keyboard, put back", env: {SET: "[>1u", UNSET: "[<u"}}
  - {name: "modifyOtherKeys, put back", env: {SET: "[>4;2m", UNSET: "[>4m"}}
  - {name: "scroll region, put back", env: {SET: "[5;10r", UNSET: "[r"}}
  - {name: "scroll region set to the whole screen, put back", env: {SET: "[5;10r", UNSET: "[1;24r"}}
  - {name: "wrapping, put back", env: {SET: "[?7l", UNSET: "[?7h"}}
  - {name: "colours reset, put back", env: {SET: "[1;31m", UNSET: "[m"}}
  - {name: "colours undone one by one, put back", env: {SET: "[7;31;44m", UNSET: "[39;49m [27m"}}
  - {name: "line drawing, put back", env: {SET: "(0", UNSET: "(B"}}
  - {name: "saved and restored, put back", env: {SET: "[?25s [?25l", UNSET: "[?25r"}}
  - {name: "allowed, put back", env: {SET: "[?1000h"}, expect: {allow: dirty-terminal}}
