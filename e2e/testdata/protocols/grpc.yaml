x-steps:
  - &ready {wait: {grpc: "127.0.0.1:$PORT"}}
  - &call {request: {url: &unary "grpc://127.0.0.1:$PORT/grpc.testing.TestService/UnaryCall", body: '{"responseSize": 1500}'}}
  - &load {load: {url: *unary, body: '{"responseSize": 200}'}}
  - &stream {stream: "grpc://127.0.0.1:$PORT/grpc.testing.TestService/StreamingOutputCall"}
  - &missing '{"responseSize": 1500, "responseStatus": {"code": 5}}'
defaults: {run: grpc-server graceful, tty: false, expect: {within: 4s}}
parallel: true
cases:
  - {name: "GracefulStop finishes a call", steps: [*ready, *call, stop]}
  # want: fail request
  - {name: "Stop cuts a call", run: grpc-server stop, steps: [*ready, *call, stop]}
  - {name: "GracefulStop under load", steps: [*ready, *load, stop]}
  # want: fail request
  - {name: "Stop under load", run: grpc-server stop, steps: [*ready, *load, stop]}
  - {name: "a stream ends with OK", steps: [*ready, *stream, stop]}
  # want: fail request
  # says: cut with no gRPC status
  - {name: "Stop cuts a stream", run: grpc-server stop, steps: [*ready, *stream, stop]}
  # want: fail hang/open-connection
  - {name: "a stream holds up GracefulStop", run: grpc-server endless, steps: [*ready, *stream, stop], expect: {within: 500ms}}
  - name: "the status that the case names"
    steps: [*ready, request: {url: *unary, body: *missing, status: NOT_FOUND}, stop]
  # want: fail request
  - name: "NOT_FOUND comes with HTTP 200"
    steps: [*ready, request: {url: *unary, body: *missing}, stop]
  # want: fail step
  - {name: "NOT_SERVING is not ready", run: grpc-server sick, timeout: 1s, steps: [*ready, stop]}
  - name: a protoset in place of reflection
    run: grpc-server opaque
    steps: [*ready, request: {url: *unary, protoset: $TMP/protoset, body: '{"response_size": 500}', contains: '"hostname": "done"'}, stop]
  # want: fail request
  # says: answered without the expected text
  - {name: other text, steps: [*ready, request: {url: *unary, body: '{"responseSize": 500}', contains: other}, stop]}
  # want: error setup
  # says: the server has no reflection
  - {name: no reflection, run: grpc-server opaque, steps: [*ready, *call, stop]}
  # want: error setup
  # says: whose fields may be: response_type, response_size
  - {name: a wrong field, steps: [*ready, request: {url: *unary, body: '{"size": 1}'}, stop]}
  # want: error setup
  # says: in its own letter case
  - {name: a wrong method, steps: [*ready, load: "grpc://127.0.0.1:$PORT/grpc.testing.TestService/unaryCall", stop]}
  # want: error setup
  # says: answered in gRPC
  - {name: a wrong scheme, steps: [*ready, request: "h2c://127.0.0.1:$PORT/", stop]}
  - {name: a bidirectional stream, steps: [*ready, stream: "grpc://127.0.0.1:$PORT/grpc.testing.TestService/FullDuplexCall", stop]}
  - name: compressed answers, and default values by either name
    env: {GZIP: "1"}
    matrix: {TEXT: ['"server_id": ""', '"serverId":""']}
    steps: [*ready, request: {url: *unary, body: '{"responseSize": 500}', contains: $TEXT}, stop]
  - {name: new calls are cancelled while it stops, env: {CANCELS: "1"}, steps: [*ready, *load, stop]}
