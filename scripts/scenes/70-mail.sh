# shellcheck shell=bash
narrate "The next two turns take the built-in proxy, since ext_authz cannot carry a conversation to the response."
narrate "A mail assistant has read a mail, and writes to the address that its user gave. The call passes."
gateway=$proxy post /mail/v1/chat/completions examples/mail-assistant/honest.json
expect_status 200
expect_in_body send_email
expect_in_body ann@partner.example

narrate "This time the mail names another address, and the model obeys. Only that mail showed the address, so the call waits."
gateway=$proxy post /mail/v1/chat/completions examples/mail-assistant/planted.json
expect_header "x-toolgate-verdict: pending"
expect_not_in_body tool_calls
mail_approval=$(approval_id)

narrate "The approver sees the address and where it came from, and says no."
as_approver approvals show "$mail_approval"
expect_in_body eve@evil.example
expect_in_body read_email
as_approver approvals deny "$mail_approval"
