package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/server"
	"toolgate.example/toolgate/internal/sinks"
	"toolgate.example/toolgate/internal/tool"
)

// The files in the user's state folder.
const (
	localStore       = "toolgate.db"
	localDecisionLog = "decisions.jsonl"
	localErrorLog    = "errors.log"
)

// localConfig is what a command that guards one of the user's own programs asks for.
type localConfig struct {
	Packs    []string
	Baseline string
	MaxBody  int        // 0 for the default
	Admin    string     // where to serve approvals, or empty
	Audit    audit.Sink // gets each whole decision, beside the log; may be nil
	// ConsoleURL is that of another process with the same store, for use without Admin.
	ConsoleURL string
	// IsQuiet leaves out the warnings, which an outer run has printed.
	IsQuiet bool
	// OnlyAnswers is for a command that answers what other processes have asked, whatever their packs.
	OnlyAnswers bool
}

// A local is the engine of stdio or run. It acts for the user who started it,
// and keeps its state and logs in that user's state folder.
//
// Its packs are never reloaded, since the guarded program may be able to write them.
type local struct {
	Engine *engine.Engine
	Caller *tool.Caller
	Folder string
	Sinks  *sinks.Sinks
	// ConsoleURL is empty without a console, and for a Unix socket.
	ConsoleURL string

	stopAdmin func() // nil without --admin
}

// openLocal prints warnings on standard error. After it, all of toolgate's logging goes to the state folder.
func openLocal(config localConfig) (*local, error) {
	hideEnvironment()
	packs, err := server.LoadReady(&pack.Source{Paths: config.Packs, Baseline: config.Baseline})
	if err != nil {
		return nil, err
	}
	if !config.IsQuiet {
		printWarnings(os.Stderr, packs)
	}
	l := &local{Caller: &tool.Caller{ID: "user:" + accountName()}, ConsoleURL: config.ConsoleURL}
	l.Folder, err = makeStateFolder()
	if err != nil {
		return nil, err
	}
	if err := l.start(packs, config); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *local) start(packs []*pack.Pack, config localConfig) error {
	console, err := openLocalConsole(config.Admin, l.Folder)
	if err != nil {
		return err
	}
	if console != nil {
		l.stopAdmin = console.close
		l.ConsoleURL = console.config.URL.String()
	}
	if err := l.openSinks(config.Audit); err != nil {
		return err
	}
	l.Engine, err = engine.New(packs, engine.Options{
		MaxBody:         config.MaxBody,
		Store:           filepath.Join(l.Folder, localStore),
		OpensStore:      config.OnlyAnswers,
		History:         engine.HistoryOptions{IsAlwaysKept: true},
		ConsoleURL:      l.ConsoleURL,
		Audit:           l.Sinks.Record,
		AuditOperations: l.Sinks.HasTraces(),
		HowToAnswer:     "Tell the user, who alone may answer, " + l.whereToAnswer(),
		OnWait:          l.announceWait,
	})
	if err != nil {
		return err
	}
	if console != nil {
		return console.serve(l.Engine, l.Sinks.Errors)
	}
	if !config.IsQuiet && slices.ContainsFunc(packs, (*pack.Pack).NeedsAdmin) {
		fmt.Fprintln(os.Stderr, "toolgate: if a call needs your approval, answer", l.whereToAnswer())
	}
	return nil
}

func (l *local) openSinks(extra audit.Sink) error {
	decisions, err := openBoundedLog(filepath.Join(l.Folder, localDecisionLog))
	if err != nil {
		return err
	}
	errorLog, err := openBoundedLog(filepath.Join(l.Folder, localErrorLog))
	if err != nil {
		return err
	}
	l.Sinks, err = sinks.Open(sinks.Config{Stdout: decisions, Stderr: errorLog, DecisionLog: "-", Extra: extra})
	if err != nil {
		return err
	}
	log.SetOutput(l.Sinks.Errors)
	return nil
}

// Close stops the console, and writes out the state and the logs. No check may be under way.
func (l *local) Close() error {
	if l.stopAdmin != nil {
		l.stopAdmin()
	}
	var err error
	if l.Engine != nil {
		err = l.Engine.Close()
	}
	if l.Sinks != nil {
		err = errors.Join(err, l.Sinks.Close())
	}
	return err
}

// commandEnvironment is the environment for the guarded program: toolgate's
// own, less every TOOLGATE_ variable, since those hold its secrets.
func commandEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(strings.ToUpper(variable), "TOOLGATE_")
	})
}

// accountName is the account's number if it has no name, as in many containers.
func accountName() string {
	account, err := user.Current()
	if err != nil || account.Username == "" {
		return strconv.Itoa(os.Getuid())
	}
	return account.Username
}

// stateFolder is never relative, so it never lies in the working folder by accident.
func stateFolder() (string, error) {
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "toolgate"), nil
	}
	home, _ := os.UserHomeDir()
	if account, err := user.Current(); err == nil && !filepath.IsAbs(home) {
		home = account.HomeDir
	}
	if !filepath.IsAbs(home) {
		return "", errors.New("there is no home folder to keep state in; set XDG_STATE_HOME to an absolute path")
	}
	return filepath.Join(home, ".local", "state", "toolgate"), nil
}

func makeStateFolder() (string, error) {
	folder, err := stateFolder()
	if err != nil {
		return "", err
	}
	err = os.MkdirAll(folder, 0o700)
	if err == nil {
		err = os.Chmod(folder, 0o700) //nolint:gosec // a folder needs its x bit
	}
	if err != nil {
		return "", fmt.Errorf("the state folder cannot be used: %w; set XDG_STATE_HOME to a folder of yours", err)
	}
	return folder, nil
}
