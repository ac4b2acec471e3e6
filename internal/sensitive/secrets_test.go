package sensitive

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/secrettest"
)

func detector(tb testing.TB, classes ...string) *Detector {
	tb.Helper()
	d, err := New(Options{Detect: classes})
	if err != nil {
		tb.Fatal(err)
	}
	return d
}

// replaced puts what with returns in the place of each match.
func replaced(d *Detector, text string, with func(Match) string) string {
	for _, match := range slices.Backward(d.Find(text)) {
		text = text[:match.Start] + with(match) + text[match.End:]
	}
	return text
}

func redacted(d *Detector, text string) string {
	return replaced(d, text, func(m Match) string { return Placeholder(m.Kind, 1) })
}

// checkMarked expects matches exactly where a text has « and », and none after they are replaced.
func checkMarked(t *testing.T, d *Detector, texts ...string) {
	t.Helper()
	for _, want := range texts {
		text := strings.NewReplacer("«", "", "»", "").Replace(want)
		got := replaced(d, text, func(m Match) string { return "«" + text[m.Start:m.End] + "»" })
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if again := d.Find(redacted(d, text)); again != nil {
			t.Errorf("%s: found %v after redaction", want, again)
		}
	}
}

// filled puts random values in the place of RANDOM and HEX.
func filled(texts ...string) []string {
	source := rand.New(rand.NewPCG(1, 1))
	values := strings.NewReplacer(
		"RANDOM", secrettest.Random(source, secrettest.Alphanumeric, 40),
		"HEX", secrettest.Random(source, secrettest.Hex, 32),
	)
	for i, text := range texts {
		texts[i] = values.Replace(text)
	}
	return texts
}

func TestTokensAreFoundWhateverSurroundsThem(t *testing.T) {
	d := detector(t, Secrets)
	places := []string{"@", "use @.", "(@)", "a,@,b", "?k=@&x", "`@`", "\x1b[32m@\x1b[0m", "%20@", "鍵@です", "/v1/@/x", "API_KEY=@", `"token": "@"`}
	for seed := range uint64(40) {
		for _, s := range append(secrettest.All(seed), secrettest.PrivateKey(seed)) {
			for _, place := range places {
				want := strings.Replace(place, "@", Placeholder(s.Kind, 1), 1)
				if got := redacted(d, strings.Replace(place, "@", s.Value, 1)); got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
			if !slices.Contains(d.Kinds(), s.Kind) {
				t.Fatalf("Kinds lacks %s", s.Kind)
			}
		}
	}
}

func TestKeysFromDocumentationAreFound(t *testing.T) {
	checkMarked(t, detector(t, Secrets),
		"«AKIA"+"IOSFODNN7EXAMPLE»",
		"«AKIA"+"1234567890ABCDEF»",
		"aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/"+"bPxRfiCYEXAMPLEKEY»",
		"«ghp_"+"abcdefghijklmnopqrstuvwxyz0123456789abcd»",
		"«sk-ant-"+"api03-abcdefghij0123456789abcdefghij»",
	)
}

func TestAssignedSecrets(t *testing.T) {
	checkMarked(t, detector(t, Secrets), filled(
		"DB_PASSWORD=«hunter2»\nPORT=80",
		"     3→DB_PASS=«swordfish»\r\n",
		"export JWT_SECRET='«my-super-secret-key»'",
		`PASSPHRASE="«correct horse battery»"`,
		"SECRET_KEY = '«(k3v%s9x$(w7q!z2m^d8f#h5j»'",
		"DB_PASSWORD=«^x8K!p2Qz7#mW4vL»",
		"DATADOG_KEY=«HEX» # the agent's",
		"SECRET_KEY_BASE=«HEX»",
		"db:\n  password: «Tr0ub4dor&3»\n  port: 5432",
		"  12\t  password: «swordfish»\n",
		"client_secret: «RANDOM»",
		"[db]\npassword = «s3cr3t-Pa55»",
		`api_key = "«HEX»"`,
		`{"password":"«a\"b9!cdefg»","n":1}`,
		`{"accessToken": "«RANDOM»"}`,
		"spring.datasource.password=«hunter2»",
		"Server=db;User Id=sa;Password=«Pa55w0rd!»;Encrypt=true",
		"AccountName=a;AccountKey=«RANDOM+RANDOM==»;EndpointSuffix=b",
		"//registry.example/:_authToken=«HEX»",
		"<password>«hunter22»</password>",
		`<add key="ApiKey" value="«HEX»"/>`,
		"- name: DB_PASSWORD\n  value: «hunter22»",
		"mysql --password=«hunter22» db",
		"login --token «RANDOM» -v",
		`config["api_key"] = "«RANDOM»"`,
		"https://a.example/?api_key=«HEX»&page=2",
		"login?token=none&password=«hunter22»&user=bob",
		"a=1,token=x,password=«hunter22»",
		"postgres://app:«p@ss:w0rd»@db:5432/app",
		"redis://:«swordfish»@cache",
		"curl -u bob:«hunter2» https://a.example",
		`curl -H "Authorization: Bearer «RANDOM»" x`,
		"Authorization: Basic «Ym9iOmh1bnRlcjI=»",
		`Set("Authorization", "Bearer «HEX»")`,
	)...)
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	checkMarked(t, detector(t, Classes()...), filled(
		`password = os.environ["DB_PASSWORD"]`, "password = args.password2", "token: string", "password: string;",
		"key=${VAR}", "API_KEY=$API_KEY", "API_KEY=\nPORT=8080", "secret: changeme", "api_key: <your-key>",
		"API_KEY=your-api-key-here", "TOKEN=$(cat file)", "password: ${{ secrets.DB }}", "password: Uint8Array",
		"connect(password=password, user=user)", "password: hashedPassword,", `if password == "hunter22" {`,
		`"password": "Enter your password"`, `print("password: " + value + "!")`, `PASSWORD_FIELD = "pass1234"`,
		"password: '********'", "POSTGRES_PASSWORD: postgres", "PWD=/home/bob/src2", "--- PASS: TestX12 (0.01s)",
		`"next_page_token": "RANDOM"`, `"key": "HEX"`, "PUBLIC_KEY=RANDOM", "max_tokens: 100000", "secretName: tls-2024-01",
		"private_key: Ed25519PrivateKey,", "NO_AUTH = constants$3.SOCKS5_CUSTOM_END;", "BARE_KEY = /[A-Za-z0-9_-]+/;",
		"private_key: /etc/ssl/a1.pem", "Authorization: Bearer $TOKEN", "Authorization: Bearer YOUR_TOKEN",
		"postgres://user:password@localhost/db", "https://${USER}:${PASS}@host", "http://host:8080?to=a@b",
		"commit HEX01234567", "123e4567-e89b-12d3-a456-426614174000", `"integrity": "sha512-RANDOMRANDOM=="`,
		"golang.org/x/oauth2 v0.37.0 h1:RANDOMabc=", `"js-tokens": "^4.0.0"`, `"registry-auth-token": "5.0.2-beta.1"`,
		"ghp_"+strings.Repeat("x", 36), "AKIA"+strings.Repeat("X", 16), "task-RANDOM", "sk-admin-panel-header-title-text",
		"RANDOM/AKIA"+"QWERTYUIOPASDFGH+RANDOM", `const begin = "-----BEGIN RSA PRIVATE`+` KEY-----"`,
		"-----BEGIN CERTIFICATE-----\nRANDOM\n-----END CERTIFICATE-----",
		"2024-01-15 10:30:00 +0100", "1700000000000", "192.168.100.1234", "v1.22.333", "0.4111111111111111", "+2147483647",
		"0030  17 03 03 00 40 00 ff", "git@github.com:a/b.git", "icon@2x.png", "react@18.2.0", "@scope/name", `"id": 4111111111111111`,
		"password: [redacted:password:1]", "https://a:[redacted:password:2]@b.example",
	)...)
}

func TestPrivateKeys(t *testing.T) {
	key := secrettest.PrivateKey(1).Value
	lines := strings.Split(key, "\n")
	cut := strings.Join(lines[:3], "\n")
	withHeaders := strings.Replace(key, "\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n", 1)
	checkMarked(t, detector(t, Secrets),
		"a\n«"+key+"»\nb\n«"+key+"»",
		"«"+withHeaders+"»",
		"«"+strings.ReplaceAll(key, "PRIVATE KEY", "PGP PRIVATE KEY BLOCK")+"»",
		"«"+strings.Join(lines, "\r\n    12→")+"»\n    13→next",
		"«"+strings.Join(lines, "\nkeys/id.pem-7-")+"»",
		"«"+strings.Join(lines, " ")+"»",
		`"«`+strings.Join(lines, `\n" +`+"\n\t\"")+`»"`,
		`{"private_key": "«`+strings.Join(lines, `\n`)+`»\n", "id": 1}`,
		"$ tail id.pem\n 4→«"+strings.Join(lines[3:], "\n 5→")+"»\n",
		"«"+cut+"»\n[output was cut]",
		"«"+cut+"\n"+lines[3][:20]+"»...",
		`{"a":"«`+strings.Join(lines[:3], `\n`)+`»","b":"`+lines[4]+`"}`,
	)
}

func TestAKeySaysWhatItsValueIs(t *testing.T) {
	d := detector(t, Secrets, Phone, Card)
	token := secrettest.GitHub(1)
	for _, c := range []struct{ key, text, kind string }{
		{"password", "hunter22", "password"},
		{"Authorization", "Basic Ym9iOmh1bnRlcjI=", "authorization"},
		{"api_key", token.Value, token.Kind},
		{"phone_number", "4155552671", Phone},
		{"name", "hunter22", ""},
		{"password", "The user's password", ""},
		{"password", Placeholder("password", 1), ""},
		{"order_id", "4111111111111111", ""},
	} {
		kinds := ""
		for _, match := range d.FindUnder(c.key, c.text) {
			kinds += match.Kind
		}
		if kinds != c.kind {
			t.Errorf("%s: %s gave %q, want %q", c.key, c.text, kinds, c.kind)
		}
	}
}
