package tool

// Unknown stands, in the arguments of a script's call, for a value that is
// known only once the script runs. It may be of any type, or absent.
type Unknown struct{}

// MarshalJSON shows the value to people. Rules go by the type, never by this text.
func (Unknown) MarshalJSON() ([]byte, error) { return []byte(`"(unknown)"`), nil }
