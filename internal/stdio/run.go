package stdio

import (
	"context"
	"os/exec"
	"time"
)

const (
	// silenceLimit is how long a silent server keeps its input after the
	// client's has ended, while it owes answers. Many drop their work when it closes.
	silenceLimit = 30 * time.Second
	// lastLinesTime is how long the client's lines are still answered after the server has ended.
	lastLinesTime = 200 * time.Millisecond
	// signalledExitTime bounds the end of a session that a signal has stopped, in case its client reads no more.
	signalledExitTime = 5 * time.Second

	pollInterval = 10 * time.Millisecond
)

// Run starts a server and stands before it until it ends. It sets the command's
// standard input and output, and returns its exit status as a shell would give it.
func Run(command *exec.Cmd, config Config) (status int, err error) {
	server, err := start(command)
	if err != nil {
		return 0, err
	}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		newSession(config, server.input).run(server)
	}()

	var exited <-chan struct{} // is watched only after a signal
	var giveUp <-chan time.Time
	for {
		select {
		case signal := <-config.Signals:
			server.signal(signal)
			exited = server.exited
		case <-exited:
			exited = nil
			giveUp = time.After(signalledExitTime)
		case <-giveUp:
			return ExitStatus(server.command.ProcessState), nil
		case <-finished:
			return ExitStatus(server.command.ProcessState), nil
		}
	}
}

// run returns once the server has exited, and each request has had an answer.
func (s *session) run(server *process) {
	checks, stopChecks := context.WithCancel(context.Background())
	defer stopChecks()
	inputEnded := make(chan struct{})
	go func() {
		defer close(inputEnded)
		s.readClient(checks)
	}()
	go func() {
		select {
		case <-inputEnded:
			s.finishInput(server)
		case <-s.clientGone:
			stopChecks()
		case <-server.exited:
		}
		server.end()
	}()

	s.readServer(context.Background(), server)
	go server.end()
	select {
	case <-inputEnded:
	case <-time.After(lastLinesTime):
	}
	stopChecks()
	s.stop()
	<-server.exited
}

// finishInput returns when all that the client has sent is answered, or never will be.
func (s *session) finishInput(server *process) {
	for _, id := range s.questions.end() {
		s.decline(id, clientEnded)
	}
	heard := s.heard.Load()
	quietSince := time.Now()
	for s.unsent.Load() > 0 || s.open.awaitsAnswers() {
		select {
		case <-server.exited:
			return
		case <-s.clientGone:
			return
		case <-time.After(pollInterval):
		}
		if now := s.heard.Load(); now != heard || s.checking.Load() > 0 {
			heard = now
			quietSince = time.Now()
		}
		if time.Since(quietSince) > silenceLimit {
			server.closeInput()
		}
	}
}
