package sensitive

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// A ruleSource is a service's token as an expression. Gitleaks' rules are read into it too.
type ruleSource struct {
	ID    string
	Regex string
	Path  string // of the only files to which the rule applies

	marker string // for a token without a prefix: a word that stands at offset in it
	offset int
}

// ownRules are tokens that Gitleaks lacks, or knows only at one exact length.
var ownRules = []ruleSource{
	{ID: "aws-access-token", Regex: `(?:AKIA|ASIA)[A-Z0-9]{16}`},
	{ID: "aws-bedrock-api-key", Regex: `bedrock-api-key-[A-Za-z0-9+/]{40,}={0,2}`},
	{ID: "jwt-base64", Regex: `ZXlKaGJHY2lPaU[\w+/-]{40,}={0,2}`},
	{ID: "anthropic-api-key", Regex: `sk-ant-[a-z]{3,5}\d\d-[\w-]{20,}`},
	{ID: "openai-api-key", Regex: `sk-(?:proj|svcacct|admin)-[\w-]{20,}`},
	{ID: "openrouter-api-key", Regex: `sk-or-v1-[a-f0-9]{32,}`},
	{ID: "api-key", Regex: `sk-[A-Za-z0-9]{32,}`},
	{ID: "github-pat", Regex: `ghp_[A-Za-z0-9]{30,}`},
	{ID: "github-fine-grained-pat", Regex: `github_pat_[A-Za-z0-9]{22}_\w{30,}`},
	{ID: "gitlab-pat", Regex: `glpat-[\w-]{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?`},
	{ID: "google-oauth-token", Regex: `ya29\.[\w-][\w.-]{30,}[\w-]`},
	{ID: "google-client-secret", Regex: `GOCSPX-[\w-]{28}`},
	{ID: "huggingface-access-token", Regex: `hf_[A-Za-z0-9]{34}`},
	{ID: "groq-api-key", Regex: `gsk_[A-Za-z0-9]{48,}`},
	{ID: "xai-api-key", Regex: `xai-[A-Za-z0-9]{60,}`},
	{ID: "replicate-api-token", Regex: `r8_[A-Za-z0-9]{37}`},
	{ID: "langsmith-api-key", Regex: `lsv2_(?:pt|sk)_[a-f0-9]{32}_[a-f0-9]{10}`},
	{ID: "docker-access-token", Regex: `dckr_(?:pat|oat)_[\w-]{27,}`},
	{ID: "atlassian-api-token", Regex: `ATATT3[\w=-]{100,}`},
	{ID: "supabase-key", Regex: `sbp_[a-f0-9]{40}|sb_secret_[\w-]{22,}`},
	{ID: "tailscale-key", Regex: `tskey-[a-z]+-[A-Za-z0-9]{8,}-[A-Za-z0-9]{20,}`},
	{ID: "webhook-secret", Regex: `whsec_[A-Za-z0-9+/]{24,}={0,2}`},
	{ID: "slack-webhook-url", Regex: `https://hooks\.slack\.com/services/T\w+/B\w+/\w{20,}`},
	{ID: "discord-webhook-url", Regex: `https://discord(?:app)?\.com/api/webhooks/\d+/[\w-]{60,}`},
	{ID: "azure-ad-client-secret", Regex: `[\w~.-]{3}\dQ~[\w~.-]{31,34}`, marker: "7Q~", offset: 3},
	{ID: "azure-ad-client-secret", Regex: `[\w~.-]{3}\dQ~[\w~.-]{31,34}`, marker: "8Q~", offset: 3},
	{ID: "azure-api-key", Regex: `[A-Za-z0-9]{52}JQQJ99[A-Za-z0-9]{26}`, marker: "JQQJ99", offset: 52},
	{ID: "hashicorp-tf-api-token", Regex: `[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}`, marker: ".atlasv1.", offset: 14},
	{ID: "telegram-bot-token", Regex: `\d{10}:AA[\w-]{33}`, marker: ":AA", offset: 10},
}

// skippedRules are those of Gitleaks that code here replaces, and two that find a public key or an id.
var skippedRules = []string{
	"private-key", "jwt", "curl-auth-header", "curl-auth-user", "sidekiq-sensitive-url", "flutterwave-public-key",
	"atlassian-api-token", "aws-amazon-bedrock-api-key-short-lived", "jwt-base64", "twilio-api-key",
}

// commonPrefixes start too much base64 to be the sign of a token.
var commonPrefixes = []string{"eaaa"}

const (
	minPrefix   = 3
	maxPrefixes = 64 // of one rule
)

// tokenTriggers has a trigger for each prefix of each rule. A rule without
// one goes by the name before a value, which is the work of assignedAt.
func tokenTriggers() ([]trigger, error) {
	var upstream struct{ Rules []ruleSource }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &upstream); err != nil {
		return nil, fmt.Errorf("reading the rules for secrets: %w", err)
	}
	var triggers []trigger
	for _, source := range slices.Concat(upstream.Rules, ownRules) {
		if source.Path != "" || slices.Contains(skippedRules, source.ID) {
			continue
		}
		parsed, err := syntax.Parse(source.Regex, syntax.Perl)
		if err != nil {
			return nil, fmt.Errorf("reading the rule %s: %w", source.ID, err)
		}
		triggers = append(triggers, source.triggers(tokenPart(parsed))...)
	}
	return triggers, nil
}

func (s ruleSource) triggers(token *syntax.Regexp) []trigger {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + token.String() + `)`) })
	words := []string{s.marker}
	if s.marker == "" {
		words, _ = prefixes(token)
	}
	var triggers []trigger
	for _, prefix := range words {
		if len(prefix) >= minPrefix && !slices.Contains(commonPrefixes, prefix) {
			rule := &tokenRule{kind: s.ID, prefix: prefix, offset: s.offset, expression: compile}
			triggers = append(triggers, trigger{prefix, s.ID, rule.look})
		}
	}
	return triggers
}

// tokenPart strips what an expression asks of the text around a token.
// Gitleaks wants a space or a quote after one, and would miss it before a comma.
func tokenPart(expression *syntax.Regexp) *syntax.Regexp {
	if expression.Op != syntax.OpConcat {
		return expression
	}
	expression.Sub = slices.DeleteFunc(expression.Sub, func(part *syntax.Regexp) bool {
		isEnd := part.Op == syntax.OpAlternate && part.Sub[len(part.Sub)-1].Op == syntax.OpEndText
		return isEnd || part.Op == syntax.OpWordBoundary
	})
	if expression.Sub[0].Op == syntax.OpCapture {
		return expression.Sub[0]
	}
	return expression
}

// prefixes lists, in lower case, texts one of which starts every match.
// They are whole if no match goes on after its prefix.
func prefixes(expression *syntax.Regexp) (words []string, whole bool) {
	switch expression.Op {
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(expression.Rune))}, true
	case syntax.OpWordBoundary, syntax.OpEmptyMatch:
		return []string{""}, true
	case syntax.OpCapture:
		return prefixes(expression.Sub[0])
	case syntax.OpCharClass:
		return classPrefixes(expression.Rune)
	case syntax.OpQuest:
		words, whole = prefixes(expression.Sub[0])
		return append(words, ""), whole
	case syntax.OpRepeat:
		if expression.Min > 0 {
			words, _ = prefixes(expression.Sub[0])
			return words, false
		}
	case syntax.OpAlternate:
		whole = true
		for _, choice := range expression.Sub {
			more, isWhole := prefixes(choice)
			words = append(words, more...)
			whole = whole && isWhole
		}
		return words, whole
	case syntax.OpConcat:
		return joinedPrefixes(expression.Sub)
	default:
	}
	return []string{""}, false
}

func classPrefixes(ranges []rune) (words []string, whole bool) {
	const largest = 22 // the hexadecimal digits in both cases
	for i := 0; i < len(ranges); i += 2 {
		for char := ranges[i]; char <= ranges[i+1]; char++ {
			if len(words) == largest {
				return []string{""}, false
			}
			words = append(words, strings.ToLower(string(char)))
		}
	}
	slices.Sort(words)
	return slices.Compact(words), true
}

func joinedPrefixes(parts []*syntax.Regexp) (words []string, whole bool) {
	words = []string{""}
	for _, part := range parts {
		ends, isWhole := prefixes(part)
		isLongEnough := !isWhole && len(ends) > 8 && len(words[0]) >= gramSize
		if isLongEnough || len(words)*len(ends) > maxPrefixes {
			return words, false
		}
		var joined []string
		for _, start := range words {
			for _, end := range ends {
				joined = append(joined, start+end)
			}
		}
		words = joined
		if !isWhole {
			return words, false
		}
	}
	return words, true
}
