package wire

// MessageOptions say which of a tool server's messages the rules read.
type MessageOptions struct {
	Results bool
	// ResultsOptional says that no rule needs them, so one that cannot be read passes.
	ResultsOptional bool
	// OwnResultsOnly refuses the result of a call that is not the client's in
	// this exchange, since nothing says which tool gave it.
	OwnResultsOnly bool
	Listings       bool
	// ListingsOptional says that only rules in shadow read them, so one that cannot be read passes.
	ListingsOptional bool
	// PrivateListings says that callers may be shown different tools, so no cache may share a listing.
	PrivateListings bool
}
