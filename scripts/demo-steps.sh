# shellcheck shell=bash
# What a scene is made of: narrate, post or call, then an expect_ for each claim.

mcp_accept='accept: application/json, text/event-stream'

narrate() { printf '\n%s\n' "$*"; }

# show_curl PATH FILE
show_curl() {
  printf '  curl -i %s -H %s -d @%s\n' "$gateway$1" "'content-type: application/json'" "$2"
}

# show_call FILE
show_call() {
  printf '  curl -i %s/mcp -H %s -H "authorization: Bearer $(cat %s)" \\\n    -H %s -d @%s\n' \
    "$gateway" "'content-type: application/json'" "$work/editor.jwt" "'$mcp_accept'" "$1"
}

upstream_requests() { grep -c received "$work/upstream.log" || true; }

local_curl() { curl --disable --silent --show-error --noproxy '*' --max-time 20 "$@"; }

# Envoy writes a header's name in lower case, and Go with capitals.
plain_headers() { tr -d '\r' | awk '/^[^ ]*: / { $1 = tolower($1) } { print }'; }

# send PATH FILE [CURL_ARGUMENT...] sends FILE through the gateway and keeps the answer.
send() {
  requests_before=$(upstream_requests)
  local_curl --header 'content-type: application/json' --data-binary "@$2" "${@:3}" \
    --dump-header - --output "$work/body" "$gateway$1" | plain_headers >"$work/headers" ||
    die "the gateway did not answer."
}

# show_answer PATTERN prints the headers that match, and the body.
show_answer() {
  {
    grep -E "^(HTTP/|$1)" "$work/headers"
    printf '%s\n' "$(<"$work/body")"
  } | sed -e '/^$/d' -e 's/^/  < /'
}

# post PATH FILE
post() {
  printf '  > POST %s  %s\n' "$1" "$2"
  send "$1" "$2"
  show_answer x-toolgate-
}

# post_past_the_gate PATH FILE shows what the upstream itself answers.
post_past_the_gate() {
  printf '  > POST %s  %s, straight to the upstream\n' "$1" "$2"
  gateway=http://127.0.0.1:$DEMO_UPSTREAM_PORT send "$1" "$2"
  show_answer content-type
}

# call CALLER FILE makes an MCP call with that caller's token.
call() {
  printf '  > POST /mcp  %s, as the %s\n' "$2" "$1"
  send /mcp "$2" --header "$mcp_accept" --header "authorization: Bearer $(<"$work/$1.jwt")"
  show_answer 'x-toolgate-(verdict|code|effect)'
}

# as_approver ARGUMENT... runs toolgate against the admin API.
as_approver() {
  printf '  $ toolgate %s\n' "$*"
  TOOLGATE_ADMIN=$console TOOLGATE_ADMIN_TOKEN=$(<"$work/approver.jwt") ./toolgate "$@" >"$work/body" ||
    die "toolgate $1 failed."
  sed 's/^/    /' "$work/body"
}

approval_id() { sed -n 's/^x-toolgate-approval-id: //p' "$work/headers"; }

# approved_call FILE makes the editor's call, with the approval that it needs.
approved_call() {
  call editor "$1" >/dev/null
  expect_tool_error approval_required
  as_approver approvals approve "$(approval_id)" >/dev/null
  call editor "$1"
}

expect_status() {
  grep -q "^HTTP/[^ ]* $1" "$work/headers" || die "expected status $1."
}

expect_header() {
  grep -qxF "$1" "$work/headers" || die "expected the header \"$1\"."
}

expect_in_body() {
  grep -qF -- "$1" "$work/body" || die "expected \"$1\" in the answer."
}

expect_not_in_body() {
  ! grep -qF -- "$1" "$work/body" || die "\"$1\" reached the client."
}

expect_upstream_reached() {
  (($(upstream_requests) > requests_before)) || die "the upstream did not get the request."
  echo "  The upstream got the request."
}

expect_upstream_untouched() {
  (($(upstream_requests) == requests_before)) || die "the upstream got a request that was denied."
  echo "  The upstream never saw it."
}

# expect_tool_error CODE
expect_tool_error() {
  expect_status 200
  expect_header "x-toolgate-code: $1"
  grep -qF '"isError":true' "$work/body" || die "expected a tool error."
}

# expect_briefings_sent COUNT asks the MCP server itself.
expect_briefings_sent() {
  [[ $(local_curl "http://127.0.0.1:$briefing_port/runs") == *"\"send_briefing\":$1}"* ]] ||
    die "expected send_briefing to have run $1 times."
  echo "  Runs of send_briefing so far: $1."
}
