# Programs that are not on PATH are installed under .tools.
export PATH := $(PATH):$(CURDIR)/.tools/bin
export ENVOY := $(or $(ENVOY),$(shell command -v envoy),$(CURDIR)/.tools/bin/envoy)
# Tests, linters and releases all compile alike, so each package is compiled once.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
# A build with the profile in cmd/toolgate compiles every package once more, which takes minutes.
demo test cluster-test race lint vet: export GOFLAGS += -pgo=off

.PHONY: bench build cluster-test demo dist need-goreleaser need-stores test test-programs fuzz limits race soak lint vet vulncheck

build:
	go build -o toolgate ./cmd/toolgate

# VERSION names the release, and TARGETS narrows it:
#   make dist VERSION=v1.0.0 TARGETS=linux_amd64,darwin_arm64
# A snapshot needs no tag and no remote, and publishes nothing.
dist: export VERSION := $(or $(VERSION),$(shell scripts/version))
dist: need-goreleaser
	@echo "$$VERSION" | grep -Eqx 'v?[0-9][A-Za-z0-9.+-]*' || { echo 'VERSION must be like v1.2.3, as a .deb needs.' >&2; exit 1; }
	sed '$(if $(TARGETS),s/targets: .*/targets: [$(TARGETS)]/)' .goreleaser.yaml | goreleaser release --snapshot --clean --config -

need-goreleaser:
	scripts/need goreleaser goreleaser=2.11.2

demo: build
	@scripts/demo

# The e2e tests build toolgate themselves, which Go's test cache cannot see. Their
# packages are compiled together and run in turn, since real agents take every core.
# Vetting is left to `make vet`.
test:
	$(MAKE) --no-print-directory -j2 test-programs build
	./toolgate test --all-rules $(wildcard examples/*/pack.yaml)
	TOOLGATE_E2E=required go test -vet=off ./...
	go -C e2e test -vet=off -run '^$$' ./...
	TOOLGATE_E2E=required go -C e2e test -vet=off -count=1 -p 1 -timeout 20m ./...
	scripts/check-compose

# One line for each program that the tests start. From conda-forge, that is
# scripts/need PROGRAM PACKAGE=VERSION.
test-programs: need-goreleaser need-stores
	scripts/need-envoy
	scripts/need traefik traefik=3.7.1
	scripts/need nginx nginx=1.31.1
	scripts/need caddy caddy=2.11.2
	scripts/need-haproxy
	scripts/need jq jq=1.8.1
	scripts/need helm kubernetes-helm=4.2.0
	scripts/need node nodejs=22.22.3
	scripts/need-python
	scripts/need-node
	scripts/need-agents
	scripts/need-chromium

need-stores:
	command -v redis-server >/dev/null || scripts/need valkey-server valkey-server=9.1.0
	ls /usr/lib/postgresql/*/bin/postgres >/dev/null 2>&1 || scripts/need postgres postgresql=17.10

# Not a part of CI: the first run builds both control planes. RUN picks tests:
#   make cluster-test RUN=TestChart
cluster-test:
	scripts/need-cluster
	TOOLGATE_CLUSTER=1 TOOLGATE_E2E=required go -C e2e test -vet=off -count=1 -v -timeout 60m -run '$(RUN)' ./cluster

fuzz:
	scripts/fuzz

# The detector needs cgo, and so a C compiler.
race:
	CGO_ENABLED=1 go test -race -vet=off -timeout 30m ./...

# The tests of limits that take too long for CI.
limits:
	TOOLGATE_E2E=required go -C e2e test -count=1 -v -run '^TestSlowLimit' . -slow-limits

# The stores run side by side, so SOAK_TIME is the whole run's. SOAK_RACE=1 builds
# toolgate with the race detector.
#   make soak SOAK_TIME=4m SOAK_SEED=2 SOAK_STORES=sqlite SOAK_RACE=1
SOAK_TIME ?= 10m
SOAK_SEED ?= 1
SOAK_STORES ?= sqlite,postgres,valkey
soak: need-stores limits
	scripts/need-envoy
	TOOLGATE_E2E=required go -C e2e test -count=1 -v -timeout 0 ./soak -time $(SOAK_TIME) -seed $(SOAK_SEED) -stores $(SOAK_STORES) $(if $(SOAK_RACE),-raced)

# It asks Go's vulnerability database, so it is no part of CI.
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 $(VULNFLAGS) ./...

lint:
	scripts/lint
	scripts/lint-python

vet:
	go vet ./...
	go -C e2e vet ./...

# BENCH holds the flags: make bench BENCH=-help
# PROFILE names a folder for toolgate's CPU profiles. Only the part store needs the earlier release.
bench: $(if $(findstring -only,$(BENCH)),$(if $(findstring store,$(BENCH)),.tools/toolgate-230948e),.tools/toolgate-230948e)
	@scripts/need-envoy >&2
	@go build $(if $(PROFILE),-tags profile) -o .tools/toolgate ./cmd/toolgate
	@go -C e2e build -o "$(CURDIR)/.tools/" ./checkload ./bareproxy ./bench
	@.tools/bench $(if $(PROFILE),-profile "$(PROFILE)") $(BENCH)

# An earlier release, built from its commit.
.tools/toolgate-%:
	@source=$$(mktemp -d) && trap 'rm -rf "$$source"' EXIT && git archive $* | tar -x -C "$$source" && \
		go -C "$$source" build -o "$(CURDIR)/$@" ./cmd/toolgate
