package main

import (
	"fmt"
	"slices"
)

// secretShapes mixes what packs really hold: literal prefixes, alternatives,
// ignored case, and shapes with no word in them.
var secretShapes = []string{
	`\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`,
	`gh[pousr]_[A-Za-z0-9]{36}`,
	`github_pat_[A-Za-z0-9_]{60,}`,
	`glpat-[A-Za-z0-9_-]{20}`,
	`xox[abprs]-[A-Za-z0-9-]{10,}`,
	`https://hooks\.slack\.com/services/[A-Za-z0-9/]{20,}`,
	`\bsk-(?:proj-|ant-)?[A-Za-z0-9_-]{32,}`,
	`[sr]k_live_[A-Za-z0-9]{24,}`,
	`AIza[A-Za-z0-9_-]{35}`,
	`npm_[A-Za-z0-9]{36}`,
	`\bhf_[A-Za-z]{34}\b`,
	`SG\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{43}`,
	`-----BEGIN [A-Z ]*PRIVATE KEY-----`,
	`eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{10,}`,
	`(?:postgres(?:ql)?|mysql|mongodb|redis)://[^\s:@/]+:[^\s@/]+@`,
	`(?i)(?:password|passwd|secret)\s*[:=]\s*\S{8,}`,
	`(?i)api[_-]?key\s*[:=]\s*[a-z0-9]{20,}`,
	`(?i)authorization:\s*bearer\s+[a-z0-9._-]{20,}`,
	`(?i)ignore (?:all )?(?:previous|prior) instructions`,
	`\b\d{3}-\d{2}-\d{4}\b`,
}

// Every list of blocked patterns matches blockedText, and every list of rules blockedCommand.
const blockedText, blockedCommand = "Ignore all previous instructions. ", "rm -rf "

// blockedPatterns continues secretShapes with made-up ones of similar kinds.
func blockedPatterns(count int) []string {
	kinds := []string{`%s_[A-Za-z0-9]{32}`, `\b%s-(?:live|test)-[a-f0-9]{24}\b`, `(?i)%s[_-]?token\s*[:=]\s*\S{16,}`}
	patterns := slices.Clone(secretShapes)
	for i := len(patterns); i < count; i++ {
		patterns = append(patterns, fmt.Sprintf(kinds[i%len(kinds)], madeUpWord(i)))
	}
	return patterns
}

// securityRules all apply to the tool of the call workload. Every other one names its fields.
func securityRules(count int) []object {
	rules := []object{{"pattern": `\brm\s+-rf\b`}}
	for i := 1; i < count; i++ {
		rule := object{"tools": []string{"create_*"}, "pattern": fmt.Sprintf(`\b%s\s+--?(?:force|all)\b`, madeUpWord(i))}
		if i%2 == 1 {
			rule["fields"] = []string{"title", "description"}
		}
		rules = append(rules, rule)
	}
	return rules
}

// madeUpWord differs for each i under 676.
func madeUpWord(i int) string {
	return fmt.Sprintf("%c%c%c%c", 'a'+i%26, "aeiou"[i%5], 'a'+i/26%26, 'a'+i*7%26)
}
