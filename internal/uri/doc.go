// Package uri matches the URIs of resources against patterns.
//
// Servers differ in how they read a URI. So a [Permit] equates only the
// spellings that the standard does, and a [Denial] all that some server might.
//
// A [Permit] ignores the case of the scheme and host, "/./", a default port,
// file://localhost/, and a fragment without a slash unless the pattern has one.
// It decodes once, except for delimiters. A user must be written, unless the
// whole host is "*". A pattern that ends in "*" before any "?", or in "?*", takes
// any query or none.
//
// A [Denial] also ignores all letter case, Unicode composition, any host of file:,
// backslashes, doubled slashes and a final slash or dot, and decodes repeatedly.
// Each parameter that its pattern has must be there, in any order.
package uri
