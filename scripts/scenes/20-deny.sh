# shellcheck shell=bash
narrate "Denied: the same request also offers shell, which the pack does not declare."
post /v1/chat/completions examples/quickstart/denied.json
expect_status 403
expect_header "x-toolgate-verdict: block"
expect_header "x-toolgate-undeclared-tools: shell"
expect_upstream_untouched
