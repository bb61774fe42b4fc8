parallel: true
defaults:
  run: python3 menu.py
  timeout: 4s
cases:
  - name: "text made by a partial redraw"
    steps: [wait: {screen: "last key: none"}, key: down, wait: {screen: "last key: down"}, type: q]
  - name: "every new key"
    steps:
      - wait: {screen: "last key: none"}
      - key: up
      - wait: {screen: "last key: up"}
      - key: left
      - wait: {screen: "last key: left"}
      - key: right
      - wait: {screen: "last key: right"}
      - key: tab
      - wait: {screen: "last key: tab"}
      - key: backspace
      - wait: {screen: "last key: backspace"}
      - type: q
  - name: "text that was there before the key and still is"
    steps: [wait: {screen: "last key: none"}, key: up, wait: {screen: "last key: up"}, wait: {screen: Main menu}, type: q]
  # want: fail step
  - name: "text that has been overwritten"
    steps:
      - wait: {screen: "last key: none"}
      - key: up
      - wait: {screen: "last key: up"}
      - {wait: {screen: "last key: none"}, timeout: 1s}
      - type: q
