package identity

import (
	"context"
	"fmt"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/tool"
)

// fromHeader returns the zero Caller if values hold no JWT of the issuer.
func (i *Identifier) fromHeader(ctx context.Context, values []string, now time.Time) (tool.Caller, error) {
	if len(values) != 1 || strings.Contains(values[0], ",") {
		return tool.Caller{}, i.refuseRepeats(values)
	}
	text, isBearer := cutBearer(values[0])
	if !isBearer && i.jwt.Header == "Authorization" {
		return tool.Caller{}, nil
	}
	return i.fromToken(ctx, text, now)
}

// refuseRepeats exists because the upstream might believe another of the
// values than toolgate did. Envoy joins repeated headers with commas.
func (i *Identifier) refuseRepeats(values []string) error {
	for _, value := range values {
		for part := range strings.SplitSeq(value, ",") {
			text, _ := cutBearer(part)
			if _, ours := tokenOf(i.jwt.Issuer, text); ours {
				return refusal(fmt.Sprintf("the %s header has several values; send it once", i.jwt.Header))
			}
		}
	}
	return nil
}

func cutBearer(value string) (text string, isBearer bool) {
	value = strings.TrimSpace(value)
	if at := strings.IndexAny(value, " \t"); at >= 0 && strings.EqualFold(value[:at], "Bearer") {
		return strings.TrimSpace(value[at:]), true
	}
	return value, false
}

func (i *Identifier) fromToken(ctx context.Context, text string, now time.Time) (tool.Caller, error) {
	// Asking for the current keys on a hit is what keeps them fresh.
	if known, signers := i.verified.get(text); known != nil {
		current, err := i.jwt.Keys.current(ctx, now)
		if err != nil {
			return tool.Caller{}, err
		}
		if current == signers {
			return known.at(now)
		}
	}
	token, ours := tokenOf(i.jwt.Issuer, text)
	if !ours {
		return tool.Caller{}, nil
	}
	signers, err := token.verify(ctx, i.jwt.Keys, now)
	if err != nil {
		return tool.Caller{}, err
	}
	proof, err := i.readClaims(token.payload)
	if err != nil {
		return tool.Caller{}, err
	}
	i.verified.put(text, proof, signers)
	return proof.at(now)
}

func refusal(causeAndCure string) error {
	return fmt.Errorf("%w: %s", ErrUnauthenticated, causeAndCure)
}
