# Who may send a briefing, with which arguments, and to whom.
pack:
  name: briefings
  version: "1.0.0"

identity:
  required: true
  jwt:
    issuer: https://id.example.org
    audience: briefings
    # A placeholder, whose private half was never saved. Name your issuer's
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
