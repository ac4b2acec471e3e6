# The baseline: toolgate serve --baseline company.yaml --pack support.yaml
pack:
  name: company
policy:
  tool-validation:
    allow_undeclared: true # each team declares its own tools
    denied_tools: [shell, "delete_*"]
  redaction: {}
