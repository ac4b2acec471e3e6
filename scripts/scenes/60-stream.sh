# shellcheck shell=bash
narrate "A coding agent runs its tools itself. With no gate, its model streams some text and then a force push."
post_past_the_gate /agent/v1/chat/completions examples/coding-agent/request.json
expect_in_body "git push"

narrate "Through the gate the text flows at once, while the call is held, judged and replaced."
post /agent/v1/chat/completions examples/coding-agent/request.json
expect_status 200
expect_in_body "so I will overwrite it."
expect_in_body command_not_allowed
expect_in_body toolgate_blocked
expect_not_in_body "git push"
expect_not_in_body "origin main"
echo "  The text arrived, and in place of the call one that tells the model why."
