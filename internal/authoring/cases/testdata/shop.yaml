match: {hosts: [shop.example.org]}
routes:
  - {path: "/tools/{tool}", api: rest}
  - {path: /dispatch, api: call}
  - {path: /raw, api: none}
identity:
  grants: {"group:clerks": [pay]}
policy:
  tool-validation:
    declared_tools: [look, pay, refund, "builtin:web_search", "mcp:https://docs.example.org/mcp"]
  tool-security:
    blocked_patterns: [BEGIN PRIVATE KEY]
    rules:
      - {tools: [look], pattern: odd, mode: shadow}
      - {tools: [look], pattern: salaries}
  tool-access:
    tools:
      pay:
        scopes: [pay]
      refund:
        require: args.amount <= caller.claims.limit && now.getHours() < 18
  tool-budget:
    budgets:
      look: {max_calls: 3, per: 1h}
  idempotency:
    tools:
      pay: {key: id, deadline: 60s}
  result-validation:
    schemas:
      pay: {required: [receipt]}
  tool-listing: {}
exceptions:
  - {policy: tool-security, tools: [look], callers: ["group:payroll"], until: 2099-01-31, reason: audit}
