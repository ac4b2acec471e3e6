//go:build linux

package agents_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"toolgate.example/toolgate/e2e/agents"
	"toolgate.example/toolgate/e2e/harness"
)

// guardedScript is a Node script under toolgate run, with a model behind every base URL.
func guardedScript(t *testing.T, model *agents.Model, script string, flags ...string) *exec.Cmd {
	t.Helper()
	args := append(append([]string{"run"}, flags...), "--", harness.Program(t, "node"), "-e", script)
	cmd := exec.CommandContext(t.Context(), harness.Binary(t), args...) //nolint:gosec // The test's own command.
	cmd.Dir = t.TempDir()
	cmd.Env = []string{
		"HOME=" + t.TempDir(), "TOOLGATE_ADMIN_TOKEN=a-token-that-is-long-enough-for-the-console",
		"ANTHROPIC_BASE_URL=" + model.URL, "OPENAI_BASE_URL=" + model.URL + "/v1", "GOOGLE_GEMINI_BASE_URL=" + model.URL,
	}
	return cmd
}

const askModel = `const ask = () => fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", {method: "POST",
	headers: {"content-type": "application/json"},
	body: '{"messages":[],"stream":true,"tools":[{"name":"Bash","input_schema":{}}]}'}).then(r => r.text());`

func TestRunEndsWithASummaryAndTheCommandsStatus(t *testing.T) {
	cases := []struct {
		name, script string
		flags        []string
		status       int
		want         string
	}{
		{"no request", "process.exit(7)", []string{"--fail-on-block"}, 7, "no request came"},
		{"a signal", `process.kill(process.pid, "SIGKILL")`, nil, 137, "no request came"},
		{"a block", askModel + "ask()", nil, 0, "1 request, 1 stopped:\n  1x evil\\u001b[2J: undeclared_tool"},
		{"a block that fails", askModel + "ask()", []string{"--fail-on-block"}, 1, "1 stopped"},
		{"the admin token", "console.log(process.env)", []string{"--admin", "127.0.0.1:0"}, 0, "approvals are at http://127.0.0.1:"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			cmd := guardedScript(t, agents.StartModel(t, agents.Call("evil\x1b[2J", "{}")), c.script, c.flags...)
			output, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != c.status {
				t.Errorf("got %v, want status %d\n%s", err, c.status, output)
			}
			harness.WantMentions(t, string(output), c.want)
			if strings.Contains(string(output), "\x1b") || strings.Contains(string(output), "a-token") {
				t.Errorf("the output has a control character or the token: %q", output)
			}
			if left, _ := os.ReadDir(cmd.Dir); len(left) > 0 {
				t.Errorf("the working folder has %v", left)
			}
		})
	}
}

// countsSignals asks the model after a signal, and at SIGUSR2 exits with 40 plus the number that it got.
const countsSignals = askModel + `let count = 0;
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => { count++; ask().then(() => console.log("asked")) });
process.on("SIGUSR2", () => process.exit(40 + count));
setInterval(() => {}, 1000); console.log("ready")`

func TestASignalReachesTheCommandOnceAndLeavesTheProxyUp(t *testing.T) {
	// Under nohup the children would inherit an ignored SIGHUP. One that is caught here is not ignored there.
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGHUP)
	defer signal.Stop(caught)
	cases := map[string]func(pid int, terminal *os.File) error{
		"Ctrl-C on a terminal":  func(_ int, terminal *os.File) error { _, err := terminal.WriteString("\x03"); return err },
		"SIGTERM on a terminal": func(pid int, _ *os.File) error { return syscall.Kill(pid, syscall.SIGTERM) },
		"SIGINT to the process": func(pid int, _ *os.File) error { return syscall.Kill(pid, syscall.SIGINT) },
		"SIGINT to the group":   func(pid int, _ *os.File) error { return syscall.Kill(-pid, syscall.SIGINT) },
		"SIGHUP to the process": func(pid int, _ *os.File) error { return syscall.Kill(pid, syscall.SIGHUP) },
	}
	for name, send := range cases {
		t.Run(name, func(t *testing.T) {
			cmd := guardedScript(t, agents.StartModel(t), countsSignals)
			terminal, input := openTerminal(t)
			cmd.Stdin = input
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: strings.HasSuffix(name, "terminal")}
			output, err := cmd.StdoutPipe()
			must(t, err)
			must(t, cmd.Start())
			giveUp := time.AfterFunc(time.Minute, func() { output.Close() })
			defer giveUp.Stop()

			lines := bufio.NewReader(output)
			wantLine(t, lines, "ready")
			must(t, send(cmd.Process.Pid, terminal))
			wantLine(t, lines, "asked")
			must(t, cmd.Process.Signal(syscall.SIGUSR2))
			_, _ = io.Copy(io.Discard, lines)
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 41 {
				t.Errorf("got %v, want status 41 for one signal", err)
			}
		})
	}
}

func wantLine(t *testing.T, lines *bufio.Reader, want string) {
	t.Helper()
	if line, err := lines.ReadString('\n'); line != want+"\n" {
		t.Fatalf("got %q and %v, want %q", line, err, want)
	}
}

// openTerminal returns both ends of a new pseudo-terminal.
func openTerminal(t *testing.T) (keyboard, input *os.File) {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { keyboard.Close() })
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	input, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { input.Close() })
	return keyboard, input
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
