# shellcheck shell=bash
# What a scene is made of: narrate, post, then an expect_ for each claim.

narrate() { printf '\n%s\n' "$*"; }

# show_curl PATH FILE
show_curl() {
  printf '  curl -i %s -H %s -d @%s\n' "$gateway$1" "'content-type: application/json'" "$2"
}

upstream_requests() { grep -c received "$work/upstream.log" || true; }

# post PATH FILE sends FILE through Envoy and shows the answer.
post() {
  requests_before=$(upstream_requests)
  printf '  > POST %s  %s\n' "$1" "$2"
  curl --disable --silent --show-error --noproxy '*' --max-time 20 \
    --header 'content-type: application/json' --data-binary "@$2" \
    --dump-header - --output "$work/body" "$gateway$1" | tr -d '\r' >"$work/headers" ||
    die "Envoy did not answer."
  {
    grep -E '^(HTTP/|x-toolgate-)' "$work/headers"
    printf '%s\n' "$(<"$work/body")"
  } | sed 's/^/  < /'
}

expect_status() {
  grep -q "^HTTP/[^ ]* $1" "$work/headers" || die "expected status $1."
}

expect_header() {
  grep -qxF "$1" "$work/headers" || die "expected the header \"$1\"."
}

expect_upstream_reached() {
  (($(upstream_requests) > requests_before)) || die "the upstream did not get the request."
  echo "  The upstream got the request."
}

expect_upstream_untouched() {
  (($(upstream_requests) == requests_before)) || die "the upstream got a request that was denied."
  echo "  The upstream never saw it."
}
