package engine

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"
)

// A ticket is an [Exchange] as text, for its way from ext_authz to ext_proc:
// the version, a dot and the JSON in base64, and then a mark if it is a probe's,
// with the length of its hold if it has one.
const (
	ticketVersion = "1" // by itself, the ticket of a response that needs no look
	probeMark     = "?"

	usualTicketSize = 512 // so that most are put together on the stack
)

var (
	errNoTicket = errors.New("ext_proc got no ticket from ext_authz, so the request may have run unchecked; list envoy.filters.http.ext_authz under its " +
		"metadata_options.forwarding_namespaces.untyped, and wherever ext_authz is off, turn ext_proc off or send it the request")
	errTicketVersion = errors.New("its ticket is of another version of toolgate; finish the upgrade")
	errTicketDamaged = errors.New("its ticket is damaged; let no other filter write ext_authz's metadata")
)

// Ticket encodes the exchange. It is not signed, so it must be kept from the client.
func (x *Exchange) Ticket() string {
	ticket := append(make([]byte, 0, usualTicketSize), ticketVersion...)
	if x.ReadsResponse() {
		content := x.appendJSON(make([]byte, 0, usualTicketSize))
		ticket = append(ticket, '.')
		ticket = base64.RawURLEncoding.AppendEncode(ticket, content)
	}
	if x.Probe {
		ticket = append(ticket, probeMark...)
	}
	if x.Probe && x.ProbeHold > 0 {
		ticket = strconv.AppendInt(ticket, int64(x.ProbeHold), 10)
	}
	return string(ticket)
}

// parseTicket undoes [Exchange.Ticket]. Beside an error, only Probe is set.
func parseTicket(ticket string) (Exchange, error) {
	if ticket == "" {
		return Exchange{}, errNoTicket
	}
	ticket, hold, isProbe := strings.Cut(ticket, probeMark)
	empty := Exchange{Probe: isProbe}
	if hold != "" {
		length, err := strconv.ParseInt(hold, 10, 64)
		if err != nil {
			return empty, errTicketDamaged
		}
		empty.ProbeHold = time.Duration(length)
	}
	version, content, hasContent := strings.Cut(ticket, ".")
	if version != ticketVersion {
		return empty, errTicketVersion
	}
	if !hasContent {
		return empty, nil
	}
	x := empty
	decoder := json.NewDecoder(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(content)))
	decoder.UseNumber()
	if err := decoder.Decode(&x); err != nil || !x.ReadsResponse() {
		return empty, errTicketDamaged
	}
	return x, nil
}
