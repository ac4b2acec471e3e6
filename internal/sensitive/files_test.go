package sensitive

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// checkFiles reads each file as it is, with CRLF, with each tool's line numbers, and inside a JSON string.
func checkFiles(t *testing.T, files ...string) {
	t.Helper()
	d := detector(t, Secrets)
	for _, file := range filled(files...) {
		checkMarked(t, d, file, strings.ReplaceAll(file, "\n", "\r\n"), `{"text":`+strconv.Quote("\n"+file+"\n")+`}`)
		for _, format := range []string{"%6d→", "%6d\t", "%05d| ", "%d: ", "%d:", "%d | ", "L%d: "} {
			lines := strings.Split(file, "\n")
			for i := range lines {
				lines[i] = fmt.Sprintf(format, i+8) + lines[i]
			}
			checkMarked(t, d, strings.Join(lines, "\n"))
		}
	}
}

func TestCredentialFiles(t *testing.T) {
	checkFiles(t,
		"machine a.example login bob password «swordfish»\ndefault login al password «hunter22»",
		"machine build\n  login bob\n  password «sw0rd!fish»\nmachine b.example password \"«open sesame»\" login al",
		"db.example:5432:app:bob:«swordfish»\n*:*:*:postgres:«a\\:b9cdef»\n10.0.0.1:6432:*:al:«hunter22»",
		"//r.example/:_authToken=«RANDOM»\n_auth=«Ym9iOmh1bnRlcg==»\n//r.example/:_auth=\"«Ym9iOmh1bnRlcg==»\"",
		"[pypi]\nusername = bob\npassword = «swordfish»",
		`{"auths": {"r.example": {"auth": "«Ym9iOmh1bnRlcg==»", "identitytoken": "«RANDOM»"}}}`,
		"user:\n  client-certificate-data: RANDOM\n  client-key-data: «RANDOM+/RANDOM==»\n  token: «07401b.f395accd246ae52d»",
		"<server>\n  <password>«swordfish»</password>\n  <passphrase>\n    «hunter22»\n  </passphrase>\n</server>",
		`<w:Password Type="text">«hunter22»</w:Password><password><![CDATA[«hunt&er22»]]></password>`,
		"<name>db.password</name>\n<value>«swordfish»</value>\n<entry key=\"db.password\">«hunter22»</entry>",
		"<property name=\"password\"\n  value=\"«swordfish»\"/>",
		"db:\n  password: |\n    «swordfish»\n  api_key: >-\n    «RANDOM\n    RANDOM»\n  port: 1",
		"- name: DB_PASSWORD\n  value: |\n    «swordfish»",
		"env:\n- name: DB_PASSWORD\n  value: «swordfish»\n- name: API_TOKEN\n  value: \"«HEX»\"\n- name: HOST\n  value: db1.example",
	)
}

func TestKubernetesSecrets(t *testing.T) {
	checkFiles(t,
		"kind: Secret\nmetadata:\n  name: db-1\ndata:\n  url: «aHVudGVy» # a\nstringData:\n  a: '«open sesame»'\n  b: |\n    «pin: 1234»\ntype: Opaque"+
			"\n---\nkind: ConfigMap\ndata:\n  url: aHVudGVy",
		"items:\n- data:\n    a: aHVudGVy\n  kind: ConfigMap\n- data:\n    a: «aHVudGVy»\n  kind: Secret\nkind: List",
		"{\n  \"data\": {\n    \"a\": \"«aHVudGVy»\",\n    \"b\": \"«c3dvcmQ=»\"\n  },\n  \"kind\": \"Secret\"\n}",
		`{"apiVersion":"v1","data":{"a":"«aHVudGVy»","b":"«c3dvcmQ=»"},"kind":"Secret","metadata":{"name":"db-1"}}`,
		"kind: Secret\ndata:\n  a: {{ .Values.a | b64enc }}\n  b: ${B}\n  c: changeme\n  tls.crt: aHVudGVy",
		"kind: ConfigMap\nref:\n  kind: Secret\ndata:\n  a: aHVudGVy",
	)
}

func TestLikenessesOfCredentialFiles(t *testing.T) {
	checkFiles(t,
		"machine account password rotation", "the machine needs login and password fields", "default login and password differ here",
		"machine a.example login bob password $TOKEN", "arn:aws:logs:*:*:group:stream1", "main.go:5432:a:b:label1",
		"2001:5432:aa:bb:cccc:1", "x = y[a]\npassword = swordfish", `"auth": "required"`, "auth: disabled",
		`fingerprintWithPassphrase = "HEX"`, `env := "API_KEY=acme_live_" + rest`, "login and password swordfish",
		`<string name="password">wachtwoord</string>`, "<password>${env.PASSWORD}</password>",
		"password: |\n  The word that opens it.", "password: |\nunindented1",
		"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db-2024",
	)
}

func TestReferencesAndNamesAreNoSecrets(t *testing.T) {
	checkFiles(t,
		"DB_PASSWORD=${VAULT_ITEM_2}", "DB_PASSWORD=$vault_item", `password: "{{vault_item2}}"`, "DB_PASSWORD=<from-vault>",
		"{hexKey: hexPKCS1TestPKCS8Key}", "group:password:GID:members", "Authorization: AWS4-HMAC-SHA256 SignedHeaders=host",
	)
}

func TestAServicesKey(t *testing.T) {
	checkFiles(t,
		"datadog_key = «HEX»", `acme_key = "«RANDOM»"`, "acme-key: «live_RANDOM»", `{"acmeKey": "«RANDOM»"}`,
		`cache_key = "RANDOM"`, `sort_key = "RANDOM"`, `public_key = "RANDOM"`, `commit_key = "HEX"`, `blob_key = "sha256-RANDOM"`,
		`tenant_key = "123e4567-e89b-12d3-a456-426614174000"`, `label_key = "settings_oauth2client_title"`,
	)
}

func TestCleanTextIsSearchedWithoutAllocation(t *testing.T) {
	d := detector(t, Secrets)
	text := "machine a.b login c\nauth: disabled\n<password></password>\nsome_key = other\ntoken: |\n  a b\na:*:b"
	if n := testing.AllocsPerRun(10, func() { d.Find(text) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
