package protocol

// Grammar gives a test a reader that no pool shares.
var Grammar = grammar
