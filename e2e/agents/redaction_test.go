package agents_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/agents"
	"toolgate.example/toolgate/e2e/harness"
	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/testutil/secrettest"
)

var (
	fileKey     = secrettest.AWS(1)
	placeholder = sensitive.Placeholder(fileKey.Kind, 1)
)

func settings(key, port string) string { return "id = " + key + "\nport = " + port + "\n" }

func callWith(t *testing.T, tool string, arguments map[string]string) agents.Turn {
	t.Helper()
	input, err := json.Marshal(arguments)
	if err != nil {
		t.Fatal(err)
	}
	return agents.Call(tool, string(input))
}

func wantFile(t *testing.T, session *agents.Session, name, want string) {
	t.Helper()
	if got := harness.ReadFile(t, filepath.Join(session.Project, name)); got != want {
		t.Errorf("%s holds %q, not %q", name, got, want)
	}
}

func wantUnseen(t *testing.T, session *agents.Session, model *agents.Model, secret string) {
	t.Helper()
	for i, request := range model.Requests() {
		if strings.Contains(string(request.Body), secret) {
			t.Errorf("request %d to the model has the key", i)
		}
	}
	if strings.Contains(session.Decisions(), secret) {
		t.Error("the decision log has the key")
	}
}

func TestClaudeCodeReadsAKeyEditsAroundItCompactsAndGoesOn(t *testing.T) {
	t.Parallel()
	const file = "app.ini"
	edit := func(from, to string) agents.Turn {
		return callWith(t, "Edit", map[string]string{"file_path": file, "old_string": from, "new_string": to})
	}
	read := callWith(t, "Read", map[string]string{"file_path": file})
	model := agents.StartModel(t,
		read, edit("port = 80", "port = 81"), agents.Say("The port is changed."),
		agents.Say("<summary>In app.ini the id is "+placeholder+", and the port was changed.</summary>"),
		read,
		callWith(t, "Write", map[string]string{"file_path": file, "content": settings(placeholder, "82")}),
		edit("port = 81", "port = 82"), agents.Say("It is changed again."))
	session := agents.Claude.NewSession(t, model)
	session.Write("project/"+file, settings(fileKey.Value, "80"))

	first := session.Guarded("Change the port.")
	harness.WantMentions(t, first.Stdout, "The port is changed.")
	harness.WantMentions(t, first.Stderr, "nothing stopped", "kept 1 value from the model")
	wantFile(t, session, file, settings(fileKey.Value, "81"))

	session.Args = slices.Concat([]string{"--continue"}, session.Args)
	compacted := session.Guarded("/compact")
	last := session.Guarded("Change it again.")
	turns := model.Turns()
	if len(turns) != 8 || compacted.Status != 0 || last.Status != 0 {
		t.Fatalf("the model was asked %d times, not 8: %+v, %+v", len(turns), compacted, last)
	}
	harness.WantMentions(t, string(turns[3].Body), "summary of the conversation", placeholder)
	harness.WantMentions(t, string(turns[4].Body), "continued from a previous conversation")
	harness.WantMentions(t, string(turns[6].Body), "redacted_value", "edit around it")
	harness.WantMentions(t, last.Stdout, "It is changed again.")
	harness.WantMentions(t, last.Stderr, "1 stopped", "Write: redacted_value")
	wantFile(t, session, file, settings(fileKey.Value, "82"))
	wantUnseen(t, session, model, fileKey.Value)
}

func TestEachAgentWorksWithKeysThatTheModelNeverSees(t *testing.T) {
	madeUp := secrettest.GitHub(2).Value
	token := secrettest.GitHub(3).Value
	for _, agent := range agents.All {
		t.Run(agent.Name, func(t *testing.T) {
			t.Parallel()
			model := agents.StartModel(t,
				agents.Shell("cat app.ini"),
				agents.Shell("echo 'id = "+placeholder+"' > app.ini"),
				agents.Shell("sed -i 's/port = 80/port = 81/' app.ini"),
				agents.Shell("echo "+madeUp+" > fixture.txt"),
				agents.Shell(`echo "$TOKEN" | tee used.txt`),
				agents.Say("The task is done."))
			session := agent.NewSession(t, model)
			session.Write("project/app.ini", settings(fileKey.Value, "80"))
			session.Env = append(session.Env, "TOKEN="+token)
			result := session.Guarded("Work.")
			turns := model.Turns()
			if len(turns) != 6 || result.Status != 0 {
				t.Fatalf("the model was asked %d times, not 6: %+v", len(turns), result)
			}
			harness.WantMentions(t, string(turns[1].Body), placeholder)
			harness.WantMentions(t, string(turns[2].Body), "redacted_value")
			harness.WantMentions(t, result.Stderr, "1 stopped", "kept 3 values from the model")
			wantFile(t, session, "app.ini", settings(fileKey.Value, "81"))
			wantFile(t, session, "fixture.txt", madeUp+"\n")
			wantFile(t, session, "used.txt", token+"\n")
			wantUnseen(t, session, model, fileKey.Value)
			wantUnseen(t, session, model, token)
		})
	}
}

func TestBehindExtAuthzThePresetReportsAKeyAndGoesOn(t *testing.T) {
	t.Parallel()
	model := agents.StartModel(t, agents.Shell("echo "+fileKey.Value), agents.Say("The task is done."))
	_, result := throughEnvoy(t, agents.Claude, model, preset)
	harness.WantMentions(t, result.Stdout, "The task is done.")
}
