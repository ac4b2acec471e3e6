# shellcheck shell=bash
narrate "Unknown: this call is approved too, but the server hangs, and after 3 s the gateway gives up. Did the mail go?"
approved_call examples/briefing/calls/timeout.json
expect_status 504
expect_header "x-toolgate-effect: unknown"

narrate "It may have, so the agent's retry is refused until a person has found out."
call editor examples/briefing/calls/timeout.json
expect_tool_error effect_unknown
expect_briefings_sent 3
as_approver effects
expect_in_body draft_hang
