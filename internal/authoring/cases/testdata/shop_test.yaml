caller: {id: clerk, groups: clerks}
now: 2030-01-01T09:00:00Z
cases:
  - offer: [look, "builtin:web_search", "mcp:https://docs.example.org/mcp", {type: function, name: pay}]
    expect: allow
  - {offer: "mcp:https://other.example.org", expect: undeclared_tool}
  - {offer: look, prompt: BEGIN PRIVATE KEY, expect: {code: blocked_pattern, policy: tool-security}}
  - {offer: look, host: shop.example.org, expect: allow}
  - {offer: look, host: other.example.org, expect: no_pack}
  - {body: '{"tools": [', expect: malformed_body}
  - {body: {tools: [{name: rm}]}, expect: undeclared_tool}
  - {body: "{}", headers: {content-encoding: br}, expect: unsupported_body}
  - {call: look, arguments: {q: odd}, expect: {verdict: allow, shadow: block}}
  - {call: look, times: 3, expect: allow}
  - steps:
      - {call: look, times: 3, expect: allow}
      - {do: repeat, expect: budget_exceeded}
      - {do: repeat, caller: other, expect: allow}
      - {caller: third, steps: [{do: repeat, expect: allow}]}
  - steps:
      - {call: pay, caller: guest, expect: missing_scope}
      - {do: repeat, expect: missing_scope}
  - steps:
      - {list: [look, pay, rm], expect: {hidden: rm}}
      - {do: repeat, caller: guest, expect: {hidden: [rm, pay]}}
  - name: an exception ends
    caller: {groups: [payroll]}
    steps:
      - {propose: look, arguments: {q: salaries}, expect: allow}
      - now: 2099-02-02
      - {do: repeat, expect: blocked_pattern}
  - name: claims and the clock
    caller: {claims: {limit: 50}}
    steps:
      - {call: refund, arguments: {amount: 51}, expect: condition_failed}
      - {call: refund, arguments: {amount: 50}, expect: allow}
      - advance: 9h
      - {do: repeat, expect: condition_failed}
  - name: a stream
    body: {stream: true, messages: [], tools: [{type: function, function: {name: look}}]}
    path: /v1/chat/completions
    content_type: text/event-stream
    response: |+
      data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"name":"look","arguments":"{\"q\":\"salaries\"}"}}]},"finish_reason":"tool_calls"}]}

      data: [DONE]

    expect: {code: blocked_pattern, stage: proposal}

  - name: a payment over MCP
    steps: &payment
      - {call: pay, caller: guest, arguments: {id: a}, expect: missing_scope}
      - {call: pay, arguments: {id: a}, error: not_run, expect: {effect: impossible}}
      - {do: repeat, error: failed, expect: {effect: unknown}}
      - resolve: impossible
      - {do: repeat, error: timeout, expect: {effect: unknown}}
      - resolve: impossible
      - {do: repeat, expect: {verdict: allow, effect: none}}
      - advance: 61s
      - {do: repeat, expect: effect_unknown}
      - {result: {receipt: 1}, expect: {verdict: allow, effect: committed}}
      - {do: repeat, expect: replay}
      - {call: pay, arguments: {id: b}, result: {}, expect: invalid_result}
  - {name: on a rest route, route: rest, path: "/tools/{tool}", steps: *payment}
  - {name: on a call route, route: call, path: /dispatch, steps: *payment}
  - {name: through the dispatch API, route: dispatch, steps: *payment}
