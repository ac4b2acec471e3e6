// Package doctor finds out, from outside, whether a proxy shows toolgate all
// that it needs to see.
//
// Each request is an OPTIONS. Two have a body of broken JSON, which toolgate
// refuses, so they cause no call, approval or other state, even on a route of
// calls. The third has no body, and reaches the upstream as a browser's
// preflight does; the upstream may answer with any status, or be down. Where
// nothing blocks, as in shadow mode, all three reach it.
//
// The check reports the pack, its mode, the bytes seen and whether responses
// are wanted in x-toolgate-doctor. Forward-auth repeats that in a cookie,
// because Traefik relays nothing else of an allow. ext_proc sets
// x-toolgate-doctor-response to seen, no-body, bad-ticket or no-ticket, and
// x-toolgate-doctor-ext-proc if it judged the request itself.
package doctor
