package agents

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// opencodeState is what decides where opencode's traffic goes. Most of it is
// opencode's own answer, since its catalogue of providers is inside it.
type opencodeState struct {
	config struct {
		Model          string
		SmallModel     string `json:"small_model"`
		Agent, Command map[string]struct{ Model string }
		Provider       map[string]struct{ Options struct{ BaseURL string } }
	}
	models map[string][]opencodeModel // by provider, for those that it could use now
	auth   map[string]struct{ Type string }
	recent struct{ Recent []struct{ ProviderID string } }
}

type opencodeModel struct {
	ID, ProviderID string
	API            struct{ URL, NPM string }
}

var (
	opencodePlaceholder = regexp.MustCompile(`\$\{\w+\}`)
	// opencodeObject finds indented JSON among other output.
	opencodeObject = regexp.MustCompile(`(?ms)^\{\r?$.*?^\}`)
)

func providerOf(model string) string {
	provider, _, _ := strings.Cut(model, "/")
	return provider
}

// chosenProvider is the one that the session starts with, or "" if opencode will pick.
func (o opencodeState) chosenProvider(args []string) string {
	if model := cmp.Or(flagValue(args, "-m", "--model"), o.config.Model); model != "" {
		return providerOf(model)
	}
	for _, recent := range o.recent.Recent {
		if len(o.models[recent.ProviderID]) > 0 {
			return recent.ProviderID
		}
	}
	return ""
}

func (o opencodeState) mayBeDefault(provider string) bool {
	_, isConfigured := o.config.Provider[provider]
	return isConfigured || len(o.config.Provider) == 0
}

// isNamed reports whether a model for some part of the work is the provider's.
func (o opencodeState) isNamed(provider string) bool {
	models := []string{o.config.SmallModel}
	for _, agent := range o.config.Agent {
		models = append(models, agent.Model)
	}
	for _, command := range o.config.Command {
		models = append(models, command.Model)
	}
	return slices.ContainsFunc(models, func(model string) bool { return providerOf(model) == provider })
}

func (l *Launch) readOpencode(s start) (o opencodeState, err error) {
	if err := askOpencodeConfig(l, s, l.earlier, &o.config); err != nil {
		return o, err
	}
	answers, err := l.askOpencode(s, l.earlier, "models", "--verbose")
	if err != nil {
		return o, err
	}
	o.models = map[string][]opencodeModel{}
	for _, text := range answers {
		var model opencodeModel
		if err := json.Unmarshal(text, &model); err != nil {
			return o, unreadable("its list of models", err)
		}
		o.models[model.ProviderID] = append(o.models[model.ProviderID], model)
	}
	return o, errors.Join(
		readJSON(l.opencodeFile("XDG_DATA_HOME", "share", "auth.json"), &o.auth),
		parseJSON("OPENCODE_AUTH_CONTENT", []byte(l.earlier["OPENCODE_AUTH_CONTENT"]), &o.auth),
		readJSON(l.opencodeFile("XDG_STATE_HOME", "state", "model.json"), &o.recent),
	)
}

func askOpencodeConfig[T any](l *Launch, s start, env Environment, config *T) error {
	answers, err := l.askOpencode(s, env, "debug", "config")
	if err != nil {
		return err
	}
	if len(answers) == 0 {
		return errors.New("`opencode debug config` printed no settings, so where its traffic goes is not known")
	}
	return parseJSON("its settings", answers[0], config)
}

// askOpencode runs a command that calls no model, and returns the JSON objects that it prints.
func (l *Launch) askOpencode(s start, env Environment, question ...string) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	// A file, since opencode may exit before a pipe has taken all of its output.
	output, err := os.CreateTemp(l.scratch, "opencode")
	if err != nil {
		return nil, err
	}
	defer os.Remove(output.Name())
	defer output.Close()

	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, s.program[0], slices.Concat(s.program[1:], question)...) //nolint:gosec // the user's own command
	if path := l.lookPath(s.program[0]); path != "" {
		cmd.Path = path
	}
	cmd.Dir = l.opencodeProject(s.args)
	cmd.Env = append(env.List(), "PWD="+cmd.Dir)
	cmd.Stdout = output
	cmd.Stderr = &complaint
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, fmt.Errorf("`opencode %s` failed, so where its traffic goes is not known: %w: %s",
			strings.Join(question, " "), err, strings.TrimSpace(complaint.String()))
	}
	text, err := os.ReadFile(output.Name())
	return opencodeObject.FindAll(text, -1), err
}

// opencodeProject is the folder whose settings opencode will read.
func (l *Launch) opencodeProject(args []string) string {
	dir := flagValue(args, "--dir")
	if dir == "" && len(args) > 0 && args[0] != "run" {
		dir = args[0]
	}
	if info, err := os.Stat(l.absolute(dir)); err != nil || !info.IsDir() {
		return l.dir
	}
	return l.absolute(dir)
}
