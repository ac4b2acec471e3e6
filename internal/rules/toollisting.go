package rules

import (
	"context"
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type toolListingSettings struct {
	Entry
	Pins packfile.Map[struct {
		Entry
		Pin packfile.At[string] `key:"pin" is:"required,short" about:"sha256: and the digest of the definition, as toolgate learn prints it."`
	}] `key:"pins" about:"The definition that each tool must have to be listed."`
}

// toolListing turns on the filtering of listings, and holds definitions to their pins.
type toolListing struct{ pins glob.Table[pin] }

type pin struct {
	rule
	digest string
}

var pinForm = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

func newToolListing(l *Loader, settings *toolListingSettings) policy {
	l.needs(decision.StageListing, !l.block.shadow)
	listing := &toolListing{}
	for _, toolName := range settings.Pins {
		digest := strings.ToLower(toolName.Value.Pin.Value)
		if toolName.Value.Pin.IsSet() && !pinForm.MatchString(digest) {
			l.File.Warnf(toolName.Value.Pin.Position, "no definition has this pin, so the tool is never listed; a pin is sha256: and 64 hex digits")
		}
		source := l.rule(toolName.Value.Entry)
		listing.pins.Add(l.guardedPattern(toolName.Key), pin{source, digest})
		l.list(source, "pin of", nil, toolName.Key)
	}
	return listing
}

func (t *toolListing) check(_ context.Context, in *Input) (findings []decision.Finding) {
	for i := 0; i < len(in.Tools) && in.Stage == decision.StageListing; i++ {
		toolName := &in.Tools[i]
		for _, pinned := range t.pins.Matching(toolName.Name) {
			if now := toolName.Pin(); now != pinned.digest {
				findings = append(findings, pinned.finding(decision.PinMismatch, toolName.Name, toolName.Path(),
					"the definition of %s is not the pinned one; review it, and then pin %s", tool.Quoted(toolName.Name), now))
			}
		}
	}
	return findings
}
