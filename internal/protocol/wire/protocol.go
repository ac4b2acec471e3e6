package wire

// A Protocol is all that toolgate knows of one API.
type Protocol interface {
	RequestProtocol
	ResponseProtocol
}
