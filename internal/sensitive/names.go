package sensitive

import "strings"

const maxName = 64

// A role is what a name says of its value.
type role int

const (
	ordinary      role = iota
	maybeKey           // some_key: only a random value that is no hash counts
	maybeSecret        // token, or SOME_KEY: only a random value counts
	login              // auth: a random value, or user:password in base64
	secret             // api_key, client_secret
	password           // may be short, and a word
	authorization      // the header: a scheme, then the secret
)

func (r role) kind() string {
	switch r {
	case password:
		return "password"
	case authorization:
		return "authorization"
	default:
		return "secret"
	}
}

var (
	// stages may follow the word that counts, as in API_KEY_PROD.
	stages = strings.Fields("prod production dev development staging test live local base value old new b64 base64")
	// disclaimers make a name that of something else, as in fingerprintWithPassphrase or hashed_secret.
	disclaimers   = []string{"with", "without", "hashed"}
	passwordWords = strings.Fields("password passwd passphrase")
	secretKeys    = strings.Fields(`api access secret private priv signing encryption master account auth license
		subscription app application client admin service shared hmac jwt session webhook deploy storage aes`)
	publicKeys = strings.Fields(`public pub publishable site cache primary foreign partition sort idempotency
		object row gpg pgp host routing project s3 file dedup lookup unique index range hash map item record entity
		message group node next start last verify verification ssh`)
	// hexServices give out keys that look like hashes or UUIDs, so only the name tells.
	hexServices = strings.Fields(`datadog dd algolia mailgun mailchimp newrelic relic pagerduty opsgenie rollbar bugsnag
		honeycomb azure openai twilio cloudflare heroku postmark fastly weather openweather openweathermap deepl
		elevenlabs deepgram assemblyai serpapi rapidapi pinecone wandb amplitude mixpanel trello zendesk etherscan infura`)
	secretTokens = strings.Fields("api access auth refresh bearer session secret private bot admin personal oauth security")
	// plainTokens mark a place in a list or a request, and an agent has to pass them on.
	plainTokens = strings.Fields(`page next continuation pagination paging cursor sync resume resumption progress client
		request idempotency csrf xsrf cancel cancellation change delta forward backward lock key task start starting`)
)

// roleOf judges a name such as DB_PASSWORD, clientSecret or x-api-key by its last words.
func roleOf(name string) role {
	rest, last := cutLastWord(name)
	if rest != "" && isAnyOf(last, stages) {
		rest, last = cutLastWord(rest)
	}
	if _, before := cutLastWord(rest); isAnyOf(before, disclaimers) {
		return ordinary
	}
	switch {
	case endsInAny(last, passwordWords), isAnyOf(name, redisNames), name == "SecretString":
		return password
	case strings.EqualFold(last, "pass"), strings.EqualFold(last, "pwd"):
		return shortPasswordRole(rest, last)
	case hasSuffixFold(last, "secret"):
		return secret
	case strings.EqualFold(last, "authorization"):
		return authorization
	case hasSuffixFold(last, "token"):
		return tokenRole(qualifier(rest, last, "token"))
	case hasSuffixFold(last, "key"):
		return keyRole(name, qualifier(rest, last, "key"))
	case strings.EqualFold(last, "auth"):
		return login
	case strings.EqualFold(last, "credential"), strings.EqualFold(last, "credentials"):
		return maybeSecret
	case strings.EqualFold(last, "data") && hasSuffixFold(rest, "client-key-"):
		return secret
	}
	return ordinary
}

var accounts = strings.Fields("db database smtp mail email user admin root mysql redis pg postgres ftp proxy auth ldap mongo")

// shortPasswordRole tells DB_PASS and Pwd from a compiler's pass and the working directory.
func shortPasswordRole(rest, last string) role {
	_, before := cutLastWord(rest)
	switch {
	case isAnyOf(before, accounts), rest == "" && last == "Pwd":
		return password
	case rest == "" && last == "PASS":
		return ordinary
	case rest == "", upper.all(last):
		return secret
	}
	return ordinary
}

func tokenRole(before string) role {
	switch {
	case isAnyOf(before, plainTokens):
		return ordinary
	case isAnyOf(before, secretTokens):
		return secret
	}
	return maybeSecret
}

func keyRole(name, before string) role {
	switch {
	case strings.EqualFold(before, "api"), strings.EqualFold(before, "secret"), strings.EqualFold(before, "access"):
		return secret
	case isAnyOf(before, secretKeys), isAnyOf(before, hexServices):
		return maybeSecret
	case before == "", isAnyOf(before, publicKeys):
		return ordinary
	case lower.count(name) == 0:
		return maybeSecret
	}
	return maybeKey
}

// qualifier is the word before a noun, whether they are written api_key or apikey.
func qualifier(rest, last, noun string) string {
	if len(last) > len(noun) {
		return last[:len(last)-len(noun)]
	}
	_, before := cutLastWord(rest)
	return before
}

// cutLastWord splits a name in snake, kebab or camel case before its last word. Digits after that are dropped.
func cutLastWord(name string) (rest, last string) {
	end := len(name)
	for end > 0 && !letter[name[end-1]] {
		end--
	}
	start := lower.start(name, end, end)
	switch {
	case start == end:
		start = upper.start(name, end, end)
	case upper[byteAt(name, start-1)]:
		start--
	}
	return name[:start], name[start:end]
}

func isAnyOf(text string, words []string) bool {
	for _, w := range words {
		if len(w) == len(text) && strings.EqualFold(w, text) {
			return true
		}
	}
	return false
}
