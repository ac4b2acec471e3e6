# shellcheck shell=bash
narrate "Allowed: an editor's agent calls send_briefing on an MCP server that checks nothing itself."
call editor examples/briefing/calls/valid.json
expect_status 200
expect_header "x-toolgate-verdict: allow"
expect_briefings_sent 1
