package cases

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/packfile"
)

const (
	maxTimes = 10_000

	settingKeys = " caller route method host path headers own_tools validator"
	requestKeys = settingKeys + " times expect"
	answerKeys  = " result error response response_file status content_type"
)

// actions are what a step can do. Where it has several of them, the first counts.
var actions = strings.Fields("steps offer propose call list read get_prompt list_resources list_templates list_prompts " +
	"body file resolve advance result error response response_file now")

// companions are the keys that mean something beside each action. Any other would be ignored, so it is an error.
var companions = map[string]string{
	"steps":          "times conversation" + settingKeys,
	"offer":          "prompt error response response_file status content_type" + requestKeys,
	"propose":        "prompt conversation arguments" + requestKeys,
	"call":           "arguments" + requestKeys + answerKeys,
	"list":           requestKeys,
	"read":           requestKeys,
	"get_prompt":     requestKeys,
	"list_resources": requestKeys,
	"list_templates": requestKeys,
	"list_prompts":   requestKeys,
	"body":           requestKeys + answerKeys,
	"file":           requestKeys + answerKeys,
	"repeat":         "do conversation" + requestKeys + answerKeys,
	"approve":        "do reason",
	"deny":           "do reason",
	"resolve":        "result",
	"result":         "expect" + answerKeys,
	"error":          "expect" + answerKeys,
	"response":       "expect" + answerKeys,
	"response_file":  "expect" + answerKeys,
}

// load returns a file's cases, and records its errors in it.
func load(file *packfile.File) (tests testFile) {
	if file.Root != nil {
		packfile.Decode(file, file.Root, "a test file", &tests)
	}
	if len(file.Problems) == 0 { // or a misspelt key would be reported twice
		checkSettings(file, &tests.settings, tests.Now)
		for i := range tests.Cases {
			tests.Cases[i].prepare(file, 1)
		}
	}
	return tests
}

// prepare checks a step and those within it, and reads their files. rounds is
// how often the steps around it make it run.
func (s *step) prepare(file *packfile.File, rounds int) {
	s.action = s.findAction()
	s.checkKeys(file)
	checkSettings(file, &s.settings, s.Now)
	s.Expect.prepare(file)
	times := s.Times.Or(1)
	if times == 0 || times > maxTimes/rounds {
		file.Errorf(s.Times.Position, "times must be from 1 to %d, all levels multiplied", maxTimes)
	} else {
		rounds *= times
	}
	if s.Status.IsSet() && (s.Status.Value < 200 || s.Status.Value > 599) {
		file.Errorf(s.Status.Position, "status must be from 200 to 599")
	}
	if strings.Contains(s.Propose.Value, ":") {
		file.Errorf(s.Propose.Position, "propose takes a function's name; for a vendor's tool, write offer and response")
	}
	for _, entry := range slices.Concat(s.Offer.Value, s.List.Value) {
		checkTool(file, entry)
	}
	for _, given := range []value{s.Arguments, s.Body, s.Response} {
		if given.IsSet() && given.Value.IsNull() {
			file.Errorf(given.Position, "%s has no value; indent one under it, or remove it", given.Value.Key.Value)
		}
	}
	s.requestBody = bodyOf(file, s.Body, s.File)
	s.replyBody = bodyOf(file, s.Response, s.ResponseFile)
	for i := range s.Steps.Value {
		s.Steps.Value[i].prepare(file, rounds)
	}
}

func checkTool(file *packfile.File, entry packfile.Node) {
	name, isText := entry.Text()
	switch {
	case !isText && !entry.IsMapping():
		file.Errorf(entry.Position, "a tool is a name or a definition; put a name such as 7 or true in quotes")
	case strings.HasPrefix(name, "stored:"):
		file.Errorf(entry.Position, "offer cannot send a stored: reference; write the request as body")
	}
}

// findAction returns "" if the step has none.
func (s *step) findAction() string {
	if s.Do.IsSet() {
		return s.Do.Value
	}
	for _, action := range actions {
		if slices.ContainsFunc(s.Written, func(key text) bool { return key.Value == action }) {
			return action
		}
	}
	return ""
}

// checkKeys refuses the keys that the step's action would ignore.
func (s *step) checkKeys(file *packfile.File) {
	if s.action == "" {
		file.Errorf(s.Position, "this does nothing; give it one of: do, %s", strings.Join(actions, ", "))
		return
	}
	allowed := strings.Fields("name now " + s.action + " " + companions[s.action])
	answer := ""
	for _, key := range s.Written {
		switch {
		case !slices.Contains(allowed, key.Value):
			file.Errorf(key.Position, "%s has no meaning beside %s; remove it, or move it to another step", key.Value, s.action)
		case key.Value == "status" || key.Value == "content_type":
			if !s.hasRawResponse() {
				file.Errorf(key.Position, "%s describes a response or response_file; add one", key.Value)
			}
		case slices.Contains(strings.Fields(answerKeys), key.Value):
			if answer != "" {
				file.Errorf(key.Position, "%s and %s are two answers; give each a step", answer, key.Value)
			}
			answer = key.Value
		}
	}
}

func checkSettings(file *packfile.File, s *settings, now text) {
	if _, err := parseTime(now.Value); now.IsSet() && err != nil {
		file.Errorf(now.Position, "now must be a time such as 2030-01-31T09:00:00Z, or a date such as 2030-01-31")
	}
	if s.Path.IsSet() && !strings.HasPrefix(s.Path.Value, "/") {
		file.Errorf(s.Path.Position, "a path starts with /")
	}
	for i := range s.Conversation.Value {
		s.Conversation.Value[i].check(file)
	}
	who := s.Caller.Value
	if who.Claims.IsSet() && !who.Claims.Value.IsMapping() {
		file.Errorf(who.Claims.Position, "claims must be a mapping")
	}
	hasRights := len(who.Scopes) > 0 || len(who.Groups) > 0 || who.Claims.IsSet()
	if who.ID == anonymous && hasRights {
		file.Errorf(s.Caller.Position, "an anonymous caller has no scopes, groups or claims; give it an id")
	}
}

func parseTime(written string) (time.Time, error) {
	if len(written) == len(time.DateOnly) {
		return time.Parse(time.DateOnly, written)
	}
	return time.Parse(time.RFC3339, written)
}

// bodyOf returns a body that is written inline, or is in the named file.
func bodyOf(file *packfile.File, inline value, name text) []byte {
	if name.IsSet() {
		body, err := file.ReadBeside(name.Value)
		if err != nil {
			file.Errorf(name.Position, "%v", err)
		}
		return body
	}
	if !inline.IsSet() {
		return nil
	}
	return textOrJSON(inline.Value)
}

// textOrJSON returns text as it is, and any other value as JSON.
func textOrJSON(written packfile.Node) []byte {
	if raw, isText := written.Text(); isText {
		return []byte(raw)
	}
	return written.JSON()
}

func problemsOf(file *packfile.File) (lines []string) {
	slices.SortStableFunc(file.Problems, func(a, b packfile.Problem) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	for _, problem := range file.Problems {
		lines = append(lines, problem.String())
	}
	return slices.Compact(lines)
}
