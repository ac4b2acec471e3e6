# shellcheck shell=bash
narrate "Withheld: this call is allowed and runs, but its result breaks the result schema."
call editor examples/briefing/calls/malformed-result.json
expect_in_body invalid_result
expect_not_in_body perhaps
expect_briefings_sent 2

narrate "Filtered: the server lists two tools. The intern may call neither, and so sees none."
call intern examples/briefing/calls/list.json
expect_in_body '"tools":[]'
