# shellcheck shell=bash
narrate "Withheld: this call is approved and runs, but its result breaks the result schema. The mail went, so the effect is committed."
approved_call examples/briefing/calls/malformed-result.json
expect_in_body invalid_result
expect_not_in_body perhaps
expect_header "x-toolgate-effect: committed"

narrate "A repeat gets the same verdict, and sends nothing."
call editor examples/briefing/calls/malformed-result.json
expect_tool_error invalid_result
expect_header "x-toolgate-effect: committed"
expect_briefings_sent 2

narrate "Filtered: the server lists two tools. The intern may call neither, and so sees none."
call intern examples/briefing/calls/list.json
expect_in_body '"tools":[]'
