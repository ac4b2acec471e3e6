package grpcwire

// TicketKey names a decision's ticket in the dynamic metadata of Envoy's
// ext_authz filter, where ext_proc finds it.
const TicketKey = "toolgate"
