package wire

// A RequestProtocol reads requests, and writes denials.
type RequestProtocol interface {
	// Name is the protocol's name in a [Client].
	Name() string
}
