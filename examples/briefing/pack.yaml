# yaml-language-server: $schema=../pack.schema.json
# Who may send a briefing, with which arguments, and to whom. A person
# approves each one, and none goes out twice.
pack:
  name: briefings
  version: "1.0.0"

identity:
  required: true
  jwt:
    issuer: https://id.example.org
    audience: briefings
    # A placeholder, which no token matches. Name your issuer's
    # keys here, as a file or an https URL.
    jwks: keys.json

policy:
  tool-validation:
    declared_tools: [send_briefing]
    schemas:
      send_briefing: {$ref: send_briefing.input.json}

  argument-validation:
    require_schema: true

  tool-access:
    tools:
      send_briefing:
        scopes: ["briefings:send"]
        recipients:
          fields: [recipients]
          domains: [example.org, "*.example.org"]
        require: size(args.recipients) <= 3

  tool-budget:
    budgets:
      send_briefing: {max_calls: 10, per: 1h}

  approval:
    tools:
      send_briefing: {expires: 15m}

  idempotency:
    tools:
      send_briefing: {key: idempotencyKey, deadline: 60s, keep: 24h}

  result-validation:
    schemas:
      send_briefing: {$ref: send_briefing.result.json}

  # A client sees only the tools that it may call, and send_briefing only while
  # the server defines it as it did when this pin was taken.
  tool-listing:
    pins:
      send_briefing: "sha256:76c0835df6ec015443229868ec8595a68b8165e45bb018ee5569292a9a5b422c"
