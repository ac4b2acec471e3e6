package wire

// A RequestProtocol reads requests, and writes denials.
type RequestProtocol interface{}
