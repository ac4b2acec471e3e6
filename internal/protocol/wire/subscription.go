package wire

// Subscribes reports whether a request only opens a stream of notifications, which need never end.
func (r RPCRequest) Subscribes() bool { return r.Method == "subscriptions/listen" }
