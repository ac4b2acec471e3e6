version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  settings:
    errcheck:
      check-type-assertions: true
    exhaustive:
      default-signifies-exhaustive: true
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors
        - G115 # offsets and statuses are bounded where they are made
        - G304 # reading the files that the user names is the job
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true # gosec's taint analysis does not find the same lines in every run

    # Which of the project's own packages each package may import. Libraries
    # are not restricted, nor is cmd/toolgate. A final $ leaves out subpackages.
    depguard:
      rules:
        facades:
          list-mode: lax
          files:
            - "**/policy/*.go"
            - "**/extauthz/*.go"
            - "!$test"
          deny: &project
            - pkg: toolgate.example/toolgate/
              desc: data goes one way, see the layout in CONTRIBUTING.md
          allow:
            - toolgate.example/toolgate/policy
            - toolgate.example/toolgate/internal/approvals
            - toolgate.example/toolgate/internal/audit
            - toolgate.example/toolgate/internal/engine
            - toolgate.example/toolgate/internal/envoy
            - toolgate.example/toolgate/internal/httpbody
            - toolgate.example/toolgate/internal/pack
            - toolgate.example/toolgate/internal/tool
        front-ends:
          list-mode: lax
          files:
            - "**/internal/envoy/**"
            - "**/internal/httpapi/**"
            - "**/internal/proxy/**"
            - "**/internal/admin/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/approvals
            - toolgate.example/toolgate/internal/audit
            - toolgate.example/toolgate/internal/engine
            - toolgate.example/toolgate/internal/envoy
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/headers
            - toolgate.example/toolgate/internal/httpbody
            - toolgate.example/toolgate/internal/identity
            - toolgate.example/toolgate/internal/pack
            - toolgate.example/toolgate/internal/probe
            - toolgate.example/toolgate/internal/socket
            - toolgate.example/toolgate/internal/stream
            - toolgate.example/toolgate/internal/history
        stdio: # a front end that writes denials too, since no HTTP response ties one to its request
          list-mode: lax
          files:
            - "**/internal/stdio/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/engine
            - toolgate.example/toolgate/internal/httpbody
            - toolgate.example/toolgate/internal/pack
            - toolgate.example/toolgate/internal/protocol$
        server:
          list-mode: lax
          files:
            - "**/internal/server/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/admin
            - toolgate.example/toolgate/internal/pack
            - toolgate.example/toolgate/internal/sinks
            - toolgate.example/toolgate/internal/audit
            - toolgate.example/toolgate/internal/engine
            - toolgate.example/toolgate/internal/envoy
            - toolgate.example/toolgate/internal/httpapi
            - toolgate.example/toolgate/internal/httpbody
            - toolgate.example/toolgate/internal/proxy
            - toolgate.example/toolgate/internal/socket
        engine:
          list-mode: lax
          files:
            - "**/internal/engine/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/approvals
            - toolgate.example/toolgate/internal/audit
            - toolgate.example/toolgate/internal/deadline
            - toolgate.example/toolgate/internal/headers
            - toolgate.example/toolgate/internal/httpbody
            - toolgate.example/toolgate/internal/identity
            - toolgate.example/toolgate/internal/ledger
            - toolgate.example/toolgate/internal/pack
            - toolgate.example/toolgate/internal/probe
            - toolgate.example/toolgate/internal/protocol$
            - toolgate.example/toolgate/internal/recording
            - toolgate.example/toolgate/internal/retry
            - toolgate.example/toolgate/internal/rules
            - toolgate.example/toolgate/internal/redact
            - toolgate.example/toolgate/internal/store
            - toolgate.example/toolgate/internal/stream
            - toolgate.example/toolgate/internal/history
        approvals:
          list-mode: lax
          files:
            - "**/internal/approvals/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/audit
            - toolgate.example/toolgate/internal/identity
            - toolgate.example/toolgate/internal/ledger
            - toolgate.example/toolgate/internal/outbound
            - toolgate.example/toolgate/internal/pack
            - toolgate.example/toolgate/internal/rules
            - toolgate.example/toolgate/internal/retry
            - toolgate.example/toolgate/internal/store
            - toolgate.example/toolgate/internal/history
        pack:
          list-mode: lax
          files:
            - "**/internal/pack/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/identity
            - toolgate.example/toolgate/internal/packfile
            - toolgate.example/toolgate/internal/preset
            - toolgate.example/toolgate/internal/rules
        rules:
          list-mode: lax
          files:
            - "**/internal/rules/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/commands
            - toolgate.example/toolgate/internal/shell
            - toolgate.example/toolgate/internal/deadline
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/outbound
            - toolgate.example/toolgate/internal/packfile
            - toolgate.example/toolgate/internal/paths
            - toolgate.example/toolgate/internal/patterns
            - toolgate.example/toolgate/internal/urls
            - toolgate.example/toolgate/internal/flow
            - toolgate.example/toolgate/internal/redact
            - toolgate.example/toolgate/internal/sensitive
            - toolgate.example/toolgate/internal/schema
            - toolgate.example/toolgate/internal/script
            - toolgate.example/toolgate/internal/standin
            - toolgate.example/toolgate/internal/uri
        flow:
          list-mode: lax
          files:
            - "**/internal/flow/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/strictjson
        sensitive:
          list-mode: lax
          files:
            - "**/internal/sensitive/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/patterns
        redact:
          list-mode: lax
          files:
            - "**/internal/redact/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/sensitive
            - toolgate.example/toolgate/internal/strictjson
        commands:
          list-mode: lax
          files:
            - "**/internal/commands/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/paths
            - toolgate.example/toolgate/internal/shell
        uri:
          list-mode: lax
          files:
            - "**/internal/uri/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/glob
        ledger:
          list-mode: lax
          files:
            - "**/internal/ledger/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/store
            - toolgate.example/toolgate/internal/history
        protocol-table:
          list-mode: lax
          files:
            - "**/internal/protocol/*.go"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/headers
            - toolgate.example/toolgate/internal/httpbody
            - toolgate.example/toolgate/internal/protocol/
            - toolgate.example/toolgate/internal/stream
        protocols:
          list-mode: lax
          files:
            - "**/internal/protocol/*/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/headers
            - toolgate.example/toolgate/internal/httpbody
            - toolgate.example/toolgate/internal/protocol/wire
            - toolgate.example/toolgate/internal/stream
        bytes:
          list-mode: lax
          files:
            - "**/internal/httpbody/**"
            - "**/internal/stream/**"
            - "**/internal/headers/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
        store:
          list-mode: lax
          files:
            - "**/internal/store/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/history
        history:
          list-mode: lax
          files:
            - "**/internal/history/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
        audit:
          list-mode: lax
          files:
            - "**/internal/audit/**"
            - "**/internal/sinks/**"
            - "**/internal/recording/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/audit
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/recording
            - toolgate.example/toolgate/internal/history
        authoring:
          list-mode: lax
          files:
            - "**/internal/authoring/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/engine
            - toolgate.example/toolgate/internal/flow
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/pack
            - toolgate.example/toolgate/internal/packfile
            - toolgate.example/toolgate/internal/preset
            - toolgate.example/toolgate/internal/protocol
            - toolgate.example/toolgate/internal/recording
            - toolgate.example/toolgate/internal/redact
            - toolgate.example/toolgate/internal/rules
            - toolgate.example/toolgate/internal/schema
            - toolgate.example/toolgate/internal/sensitive
            - toolgate.example/toolgate/internal/standin
            - toolgate.example/toolgate/internal/uri
        doctor:
          list-mode: lax
          files:
            - "**/internal/doctor/**"
            - "**/internal/probe/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/headers
            - toolgate.example/toolgate/internal/probe
        identity:
          list-mode: lax
          files:
            - "**/internal/identity/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/strictjson
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/outbound
        tool:
          list-mode: lax
          files:
            - "**/internal/tool/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/strictjson
        json-readers:
          list-mode: lax
          files:
            - "**/internal/packfile/**"
            - "**/internal/schema/**"
            - "!$test"
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/patterns
            - toolgate.example/toolgate/internal/preset
            - toolgate.example/toolgate/internal/strictjson
        presets:
          list-mode: lax
          files: ["**/internal/preset/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/envoy$
            - toolgate.example/toolgate/examples$
        leaves:
          list-mode: lax
          files:
            - "**/policy/decision/**"
            - "**/internal/agents/**"
            - "**/internal/deadline/**"
            - "**/internal/glob/**"
            - "**/internal/outbound/**"
            - "**/internal/paths/**"
            - "**/internal/patterns/**"
            - "**/internal/urls/**"
            - "**/internal/retry/**"
            - "**/internal/shell/**"
            - "**/internal/script/**"
            - "**/internal/standin/**"
            - "**/internal/strictjson/**"
            - "!$test"
          deny: *project
        demo-upstream:
          list-mode: strict
          files: ["**/examples/upstream/**", "!$test"]
          allow: [$gostd]

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [misspell] # tests hold typos on purpose
      - path: _test\.go
        text: "G101|G404|G602|G70[2-6]" # made-up secrets, seeds, tables, and folders and servers of the tests' own

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
