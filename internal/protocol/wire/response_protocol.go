package wire

// A ResponseProtocol reads responses, and ends those that are refused.
type ResponseProtocol interface{}
