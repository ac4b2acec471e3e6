package e2e_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

// cannedServer notes each line that it gets, and answers with the file "answer".
const cannedServer = `while read -r line; do printf '%s\n' "$line" >>received; cat answer; done`

// A stdioSession is `toolgate stdio` in front of cannedServer.
type stdioSession struct {
	t       *testing.T
	dir     string
	input   io.Writer
	replies *bufio.Reader
}

func startStdioSession(t *testing.T, pack string) *stdioSession {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, harness.Binary(t), "stdio", "--pack", pack, "--", "sh", "-c", cannedServer) //nolint:gosec // The test's own command.
	command.Dir = t.TempDir()
	command.Env = append(os.Environ(), "XDG_STATE_HOME="+t.TempDir())
	command.Stderr = t.Output()
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	wantNoErrors(t, inputErr, outputErr, command.Start())
	t.Cleanup(func() { wantNoErrors(t, input.Close(), command.Wait()) })
	return &stdioSession{t: t, dir: command.Dir, input: input, replies: bufio.NewReader(output)}
}

// exchange sends a message, and returns the reply and what the server got.
func (s *stdioSession) exchange(message, answer string) (reply string, received []request) {
	s.t.Helper()
	receivedFile := filepath.Join(s.dir, "received")
	harness.Replace(s.t, receivedFile, "")
	harness.Replace(s.t, filepath.Join(s.dir, "answer"), answer+"\n")
	_, sendErr := fmt.Fprintln(s.input, message)
	reply, replyErr := s.replies.ReadString('\n')
	wantNoErrors(s.t, sendErr, replyErr)
	for line := range strings.Lines(harness.ReadFile(s.t, receivedFile)) {
		received = append(received, request{Body: strings.TrimSuffix(line, "\n")})
	}
	return strings.TrimSuffix(reply, "\n"), received
}
