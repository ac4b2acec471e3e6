# Run with: toolgate test examples/quickstart
cases:
  - offer: [get_weather, docs_search]
    expect: allow

  - offer: [get_weather, shell]
    expect: undeclared_tool

  - call: get_weather
    arguments: {city: Oslo}
    expect: allow

  - name: a denial wins over the pattern
    call: docs_delete
    expect: denied_tool

  - file: allowed.json
    expect: allow

  - file: denied.json
    expect: {code: undeclared_tool, message: shell}
