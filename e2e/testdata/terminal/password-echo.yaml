parallel: true
defaults:
  timeout: 3s
  steps: [wait: "Password:", wait: {terminal: echo-off}, type: "sesame\n", wait: "6 characters"]
cases:
  - {name: "hidden", run: python3 login.py hidden}
  - {name: "hidden a moment after the prompt", run: python3 login.py late}
  # want: fail step
  - {name: "shown", run: python3 login.py shown}
  # want: fail step
  - {name: "another mode is changed, but not echo", run: python3 login.py unbuffered}
