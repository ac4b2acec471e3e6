# shellcheck shell=bash
narrate "Allowed: an agent offers its model get_weather, which the pack declares."
post /v1/chat/completions examples/quickstart/allowed.json
expect_status 200
expect_header "x-toolgate-verdict: allow"
expect_upstream_reached
