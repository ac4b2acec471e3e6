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

    # Which of the project's own packages each package may import. Libraries
    # are not restricted, nor is cmd/toolgate. A final $ leaves out subpackages.
    depguard:
      rules:
        front-ends:
          list-mode: lax
          files:
            - "**/extauthz/**"
            - "**/internal/extproc/**"
            - "**/internal/httpapi/**"
            - "**/internal/admin/**"
            - "!$test"
          deny: &project
            - pkg: toolgate.example/toolgate/
              desc: data goes one way, see the layout in CONTRIBUTING.md
          allow:
            - toolgate.example/toolgate/policy$
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/inflight
            - toolgate.example/toolgate/internal/reply
        policy:
          list-mode: lax
          files: ["**/policy/*.go", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/
            - toolgate.example/toolgate/internal/dialect
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/identity
            - toolgate.example/toolgate/internal/inflight
            - toolgate.example/toolgate/internal/outbound
            - toolgate.example/toolgate/internal/packfile
            - toolgate.example/toolgate/internal/recording
            - toolgate.example/toolgate/internal/reply
            - toolgate.example/toolgate/internal/schema
            - toolgate.example/toolgate/internal/strictjson
        packfile:
          list-mode: lax
          files: ["**/internal/packfile/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/strictjson
        rules:
          list-mode: lax
          files: ["**/policy/internal/rules/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/packfile
            - toolgate.example/toolgate/internal/dialect
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/identity
            - toolgate.example/toolgate/internal/outbound
            - toolgate.example/toolgate/internal/patterns
            - toolgate.example/toolgate/internal/recording
            - toolgate.example/toolgate/internal/schema
            - toolgate.example/toolgate/internal/standin
            - toolgate.example/toolgate/internal/strictjson
        ledger:
          list-mode: lax
          files: ["**/policy/internal/ledger/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/tool
            - toolgate.example/toolgate/internal/store
            - toolgate.example/toolgate/internal/dialect
        need:
          list-mode: lax
          files: ["**/policy/internal/need/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
        holdback:
          list-mode: lax
          files: ["**/policy/internal/holdback/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/dialect
        readers:
          list-mode: lax
          files: ["**/internal/dialect/**", "**/internal/schema/**", "**/internal/recording/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/strictjson
        reply:
          list-mode: lax
          files: ["**/internal/reply/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/dialect
            - toolgate.example/toolgate/internal/strictjson
        authoring:
          list-mode: lax
          files: ["**/internal/authoring/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/policy$
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/dialect
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/packfile
            - toolgate.example/toolgate/internal/recording
            - toolgate.example/toolgate/internal/reply
            - toolgate.example/toolgate/internal/schema
            - toolgate.example/toolgate/internal/standin
            - toolgate.example/toolgate/internal/strictjson
        doctor:
          list-mode: lax
          files: ["**/internal/doctor/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/reply
        server:
          list-mode: lax
          files: ["**/internal/server/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/policy$
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/extauthz
            - toolgate.example/toolgate/internal/admin
            - toolgate.example/toolgate/internal/extproc
            - toolgate.example/toolgate/internal/httpapi
            - toolgate.example/toolgate/internal/audit
        telemetry:
          list-mode: lax
          files: ["**/internal/telemetry/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/policy/decision
            - toolgate.example/toolgate/internal/dialect
            - toolgate.example/toolgate/internal/strictjson
        identity:
          list-mode: lax
          files: ["**/internal/identity/**", "!$test"]
          deny: *project
          allow:
            - toolgate.example/toolgate/internal/glob
            - toolgate.example/toolgate/internal/outbound
            - toolgate.example/toolgate/internal/strictjson
        leaves:
          list-mode: lax
          files:
            - "**/policy/decision/**"
            - "**/policy/internal/store/**"
            - "**/internal/strictjson/**"
            - "**/internal/glob/**"
            - "**/internal/inflight/**"
            - "**/internal/outbound/**"
            - "**/internal/patterns/**"
            - "**/internal/corpus/**"
            - "**/internal/sample/**"
            - "**/internal/standin/**"
            - "**/internal/valkeytest/**"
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
        text: "G101|G404|G602|G703" # made-up secrets, seeds, tables, and folders of the tests' own

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
