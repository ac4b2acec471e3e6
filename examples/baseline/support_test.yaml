# Run with: toolgate test --baseline examples/baseline/company.yaml examples/baseline
cases:
  - call: read_ticket
    expect: allow

  - name: the team's own rules still apply
    call: get_weather
    expect: undeclared_tool

  - name: the team declares it, and the company denies it
    call: delete_ticket
    expect: denied_tool
