# shellcheck shell=bash
narrate "Pending: an editor's agent calls send_briefing on an MCP server that checks nothing itself. The pack wants a person's yes."
call editor examples/briefing/calls/valid.json
expect_tool_error approval_required
expect_briefings_sent 0

narrate "Approved: a person says yes to exactly these arguments."
as_approver approvals approve "$(approval_id)"

narrate "Sent: the agent repeats the call."
call editor examples/briefing/calls/valid.json
expect_status 200
expect_header "x-toolgate-verdict: allow"
expect_header "x-toolgate-effect: committed"
expect_briefings_sent 1

narrate "Replayed: the agent repeats it once more, and gets the stored result."
call editor examples/briefing/calls/valid.json
expect_header "x-toolgate-verdict: replay"
expect_in_body msg_agentconf01
expect_briefings_sent 1
