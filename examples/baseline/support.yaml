pack:
  name: support
match:
  hosts: [support.example.org]
policy:
  tool-validation:
    declared_tools: ["*_ticket"]
