# shellcheck shell=bash
narrate "Denied: the draftId breaks the schema. The answer is a tool error, so the model can try again."
call editor examples/briefing/calls/bad-draft-id.json
expect_tool_error invalid_arguments

narrate "Denied: the valid call, from a caller whose token lacks the scope briefings:send."
call intern examples/briefing/calls/valid.json
expect_status 403
expect_header "x-toolgate-code: missing_scope"

narrate "Denied: one recipient is outside example.org."
call editor examples/briefing/calls/foreign-recipient.json
expect_tool_error recipient_not_allowed

narrate "Denied: the pack's condition allows three recipients, and this call has four."
call editor examples/briefing/calls/too-many-recipients.json
expect_tool_error condition_failed
expect_briefings_sent 1
