# Run with: toolgate test examples/coding-agent-strict
# The rules that it shares with coding-agent have their cases there.
cases:
  - name: listed commands run
    steps:
      - {propose: Bash, arguments: {command: git status && go test ./... > /tmp/test.log}, expect: allow}
      - {propose: Edit, arguments: {file_path: main.go}, expect: allow}

  - name: a person is asked about the rest
    steps:
      - {propose: Bash, arguments: {command: npm install left-pad}, expect: pending}
      - {propose: Bash, arguments: {command: ls && git push}, expect: pending}
      - {propose: Bash, arguments: {command: echo hello > main.go}, expect: pending}

  - name: the rules still block
    steps:
      - {propose: Bash, arguments: {command: git push --force}, expect: command_not_allowed}
      - {propose: Bash, arguments: {command: cat .env}, expect: command_not_allowed}
