package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/sys/unix"

	"toolgate.example/toolgate/e2e/harness"
)

// openTerminal returns the two ends of a new pseudo-terminal.
func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	t.Cleanup(func() { check(keyboard.Close()) })
	check(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	check(err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	t.Cleanup(func() { check(terminal.Close()) })
	return keyboard, terminal
}

func TestToolgateConsoleOpensWithALink(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	if err := os.Mkdir(filepath.Join(state, "toolgate"), 0o700); err != nil {
		t.Fatal(err)
	}
	issuer := harness.NewIssuer(t)
	dir := harness.WriteFiles(t, map[string]string{"pack.yaml": signInPack, "keys.json": issuer.JWKS})
	flags := []string{"--http", "127.0.0.1:0", "--store", filepath.Join(state, "toolgate", "toolgate.db")}
	agent := office{Toolgate: harness.StartToolgate(t, harness.Serve{Pack: filepath.Join(dir, "pack.yaml"), Flags: flags}), t: t, issuer: issuer}
	agent.call("send", `{"to":"Oslo"}`, "pending")

	keyboard, terminal := openTerminal(t)
	env := []string{"XDG_STATE_HOME=" + state, "BROWSER=false"}
	atTerminal := []string{"sh", "-c", `exec "$0" console <&3`, harness.Binary(t)}
	for _, refused := range []harness.Command{
		{Args: []string{harness.Binary(t), "console"}, Env: env},
		{Args: atTerminal, Env: append(env, "UNDER_TOOLGATE_RUN=1"), Files: []*os.File{terminal}},
	} {
		p := refused.Start(t)
		if p.Wait() != 2 || !strings.Contains(p.Stderr(), "only a person") {
			t.Errorf("the console started for an agent: %s", p.Stderr())
		}
	}

	console := harness.Command{Args: atTerminal, Env: env, Files: []*os.File{terminal}}.Start(t)
	console.Says("no browser could be started", 1)
	link := strings.TrimSpace(console.Stdout())
	b := startBrowser(t)
	b.load(chromedp.Navigate(link))
	b.shows("Oslo", "user:")
	b.fits("console-by-link")
	b.load(press("#signout"))
	b.shows("You have signed out", "Press Enter")
	b.load(chromedp.Navigate(link))
	b.shows("has been used")

	if _, err := keyboard.WriteString("\n"); err != nil {
		t.Fatal(err)
	}
	console.Says("Press Enter for another", 2)
	b.load(chromedp.Navigate(strings.Fields(console.Stdout())[1]))
	b.shows("Oslo")
	if status := console.Stop(); status != 0 {
		t.Errorf("it exited with %d", status)
	}
}
