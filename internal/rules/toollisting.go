package rules

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var toolListingPolicy = policy{
	name:  "tool-listing",
	about: "Hides the tools that a caller may not call.",
	block: blockOf(newToolListing),
}

type toolListingSettings struct {
	Entry
	Pins packfile.Map[pinSettings] `key:"pins" about:"The definition that each tool must have to be listed."`
}

type pinSettings struct {
	Entry
	Pin packfile.At[string] `key:"pin" is:"required,short" about:"sha256: and the digest of the definition, as toolgate learn prints it."`
}

// toolListing turns on the filtering of listings, and holds definitions to their
// pins. A tool that was last listed with another definition may not be called.
type toolListing struct {
	info Info
	pins toolTable[*pin]
}

// A pin is one entry of "pins".
type pin struct {
	source
	digest string
}

var pinForm = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

func newToolListing(l *Loader, settings *toolListingSettings) Rule {
	t := &l.chain.listing
	t.info.Stages = []decision.Stage{decision.StageListing}
	t.info.require(decision.StageListing, &l.block)
	for _, entry := range settings.Pins {
		written := entry.Value.Pin
		pinned := &pin{source: l.source(entry.Value.Entry), digest: strings.ToLower(written.Value)}
		if written.IsSet() && !pinForm.MatchString(pinned.digest) {
			l.File.Warnf(written.Position, "no definition has this pin, so the tool is never listed; a pin is sha256: and 64 hex digits")
		}
		t.pins.add(l.guardedPattern(entry.Key), pinned)
		t.info.list(pinned.source, "pin of", nil, entry.Key)

		read := readOf(tool.FactListings, pinned.source, "pin of", entry.Key)
		read.decides = func(f *decision.Finding) bool { return f.Path == "" } // that of a listed tool has its path
		t.info.Reads = append(t.info.Reads, read)
	}
	return t
}

func (t *toolListing) Info() Info { return t.info }

func (t *toolListing) Check(_ context.Context, in *tool.Input) (outcome tool.Outcome) {
	if in.Stage == decision.StageListing {
		for i := range in.Tools {
			outcome.Report(t.judgeListed(&in.Tools[i])...)
		}
	}
	for i := range in.Calls {
		call := &in.Calls[i]
		outcome.Report(t.judgeCall(call, in.ChangedTools[call.Name])...)
	}
	return outcome
}

func (t *toolListing) judgeListed(listed *tool.Tool) []decision.Finding {
	var findings []decision.Finding
	for pinned := range t.pins.matching(listed.Name, listed.OtherNames) {
		if digest := listed.Pin(); digest != pinned.digest {
			findings = append(findings, pinned.finding(decision.PinMismatch, listed.Name, listed.Path(),
				"the definition of %s is not the pinned one; review it, and then pin %s", tool.Quoted(listed.Name), digest))
		}
	}
	return findings
}

// judgeCall compares digests again, because the pack may have been reloaded with new pins since the listing.
func (t *toolListing) judgeCall(call *tool.Call, listedDigests []string) []decision.Finding {
	var findings []decision.Finding
	for _, digest := range listedDigests {
		for pinned := range t.pins.forCall(call) {
			if digest != pinned.digest {
				findings = append(findings, pinned.finding(decision.PinMismatch, call.Name, "",
					"the server last listed %s with a definition that is not the pinned one; review it, and then pin %s", tool.Quoted(call.Name), digest))
			}
		}
	}
	return findings
}

// ChangedDigest returns the digest of a listed tool that does not match its pin, and "" for any other.
func (c *Chain) ChangedDigest(listed *tool.Tool) string {
	if c.layers != nil {
		return cmp.Or(c.layers.Baseline.ChangedDigest(listed), c.layers.Own.ChangedDigest(listed))
	}
	for pinned := range c.listing.pins.matching(listed.Name, listed.OtherNames) {
		if digest := listed.Pin(); digest != pinned.digest {
			return digest
		}
	}
	return ""
}
