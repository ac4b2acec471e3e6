# yaml-language-server: $schema=../pack.schema.json
# An agent may offer its model these tools, and no others.
pack:
  name: quickstart
  version: "1.0.0"

policy:
  tool-validation:
    declared_tools:
      - get_weather
      - "docs_*" # docs_search, docs_read and so on
    denied_tools:
      - docs_delete # wins over the pattern above
