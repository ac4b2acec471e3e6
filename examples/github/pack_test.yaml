# Run with: toolgate test examples/github
cases:
  - call: get_file_contents
    arguments: {owner: example, repo: site, path: README.md}
    expect: allow

  - call: merge_pull_request
    expect: undeclared_tool

  - name: a new tool is blocked whatever its name
    call: get_and_delete_branch
    expect: undeclared_tool

  - call: get_secret_scanning_alert
    expect: denied_tool

  - call: ui_get
    expect: denied_tool

  - name: the agent sees only what it may call
    list: [get_me, issue_read, issue_write, list_secret_scanning_alerts]
    expect: {verdict: allow, hidden: [issue_write, list_secret_scanning_alerts]}
