package sensitive

import (
	"math/rand/v2"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/secrettest"
)

// A few random values are well-formed code, so the test bounds the share that is missed.
func TestGeneratedPasswordsAreFoundWhole(t *testing.T) {
	d := detector(t, Secrets)
	source := rand.New(rand.NewPCG(1, 2))
	for _, place := range []string{"DB_PASSWORD=@\n", "export DB_PASSWORD=@", "db:\n  password: @\n", `{"password": "@"}`} {
		missed := 0
		for range 1000 {
			value := secrettest.Random(source, secrettest.Alphanumeric+"!#$%&()*+,-./:;<=>?@[]^_{|}~", 16)
			if redacted(d, strings.Replace(place, "@", value, 1)) != strings.Replace(place, "@", Placeholder("password", 1), 1) {
				missed++
			}
		}
		t.Logf("%q: missed %d of 1000", place, missed)
		if missed > 20 {
			t.Fail()
		}
	}
	checkFiles(t, "DB_PASSWORD=«aB3(xk9Tq2mLp»", "DB_PASSWORD=«aB3[xk9Tq2mLp»", "password: «Xk9v;Tq2m,Lp7w»",
		"PASSWORD=getPw(a1,B2)", "password: Option<Vec<u8>>,")
}

func TestLabelsAndSelectorsAreNoSecrets(t *testing.T) {
	checkFiles(t, `"password": "Contraseña"`, `"confirmPassword": "Bestätigen"`, `"forgot_password": "Forgot?"`,
		"password: Пароль", "password: '#password-input'", "password: 'input[type=password]'",
		`hashed_secret: "HEX01234567"`, `"token": "0xHEX01234567"`, `"password": "«Contraseña42»"`)
}

func TestDeclaredSecrets(t *testing.T) {
	checkFiles(t, `api_key: str = "«HEX»"`, `const apiKey: string = "«HEX»"`, `const API_KEY: &'static str = "«HEX»";`,
		`val password: String = "«hunter22»"`, `var apiKey string = "«HEX»"`, "password: str = other",
		"define('DB_PASSWORD', '«hunter22»')", `os.getenv("DB_PASSWORD", "«hunter22»")`, `pick("password", "address2")`,
		"ENV DB_PASSWORD «hunter22»", "requirepass «hunter22»", "CREATE USER a WITH PASSWORD '«hunter22»';",
		"variable \"db_password\" {\n  type = string\n  default = \"«hunter22»\"\n}", `{"SecretString":"«hunter22»"}`,
		"https://a.example/b?sv=1&sig=«RANDOMabc%3D»&se=2", "Cookie: a=b; sessionid=«HEX»; c=d",
		"mysql -u root -p«hunter22» db", "mysql -p app1", "**Password:** `«hunter22»`")
	checkMarked(t, detector(t, Secrets), "\x1b[1;32mDB_PASSWORD\x1b[0m=«hunter22»", "\x1b[34mpassword\x1b[0m: \x1b[32m«hunter22»\x1b[0m")
}
