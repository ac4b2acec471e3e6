// Package approvals is a person's view of approvals and effects, and the webhooks that announce them.
//
// A webhook's post is written to the store with its approval. One process at a
// time takes it, and if that one dies, any other with the pack takes over after
// 15 seconds. No redirect is followed. After a failure the delay doubles, from a
// second to a minute. A Retry-After of up to 10 minutes is heeded, and holds back
// the pack's other posts in that process too. The signing key is the variable's
// value without surrounding white space. The URL is never logged or stored.
//
// In Slack's format a caller's words go in plain_text blocks, escaped and cut to
// Slack's limit, so that they make no mention or link.
package approvals
