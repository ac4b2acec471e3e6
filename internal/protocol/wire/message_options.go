package wire

import "toolgate.example/toolgate/internal/tool"

// MessageOptions say which of a tool server's messages the rules read.
type MessageOptions struct {
	Results bool
	// ResultsOptional says that no rule needs them, so one that cannot be read passes.
	ResultsOptional bool
	// OwnResultsOnly refuses the result of a call that is not the client's in
	// this exchange, since nothing says which tool gave it.
	OwnResultsOnly bool

	Tools, Resources, Prompts ListingOptions
}

// ListingOptions say how the rules read the listings of one kind.
type ListingOptions struct {
	Read bool
	// Optional says that only rules in shadow read them, so one that cannot be read passes.
	Optional bool
	// Private says that callers may be shown different entries, so no cache may share a listing.
	Private bool
}

// Listing returns the options for one kind.
func (o *MessageOptions) Listing(kind tool.Kind) ListingOptions {
	switch kind {
	case tool.KindResource:
		return o.Resources
	case tool.KindPrompt:
		return o.Prompts
	default:
		return o.Tools
	}
}

// ReadsListings reports whether those of any kind are read.
func (o *MessageOptions) ReadsListings() bool {
	return o.Tools.Read || o.Resources.Read || o.Prompts.Read
}
