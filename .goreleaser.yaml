# What `make dist` builds into dist/.
version: 2
project_name: toolgate

# The Makefile sets VERSION. Without a remote, GoReleaser reads nothing from git.
snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'

builds:
  - main: ./cmd/toolgate
    # On one line, which the Makefile's TARGETS replaces.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - {src: cmd/toolgate/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    description: The gate between AI agents and their tools
    maintainer: The toolgate authors <authors@toolgate.example>
    license: Apache-2.0
    section: net
    recommends: [ca-certificates] # for upstreams on HTTPS
    contents:
      - {src: cmd/toolgate/completions/toolgate.bash, dst: /usr/share/bash-completion/completions/toolgate}
      - {src: cmd/toolgate/completions/toolgate.zsh, dst: /usr/share/zsh/vendor-completions/_toolgate}
      - {src: cmd/toolgate/completions/toolgate.fish, dst: /usr/share/fish/vendor_completions.d/toolgate.fish}
      - {src: LICENSE, dst: /usr/share/doc/toolgate/copyright}
      - {src: README.md, dst: /usr/share/doc/toolgate/README.md}
      - {src: CHANGELOG.md, dst: /usr/share/doc/toolgate/CHANGELOG.md}
      - {src: docs, dst: /usr/share/doc/toolgate/docs, type: tree}

checksum:
  name_template: checksums.txt

changelog:
  disable: true # CHANGELOG.md says what changed

release:
  disable: true
