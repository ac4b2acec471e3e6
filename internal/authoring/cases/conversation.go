package cases

import (
	"fmt"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/strictjson"
)

// A turn is one entry of the conversation that leads up to a proposal.
type turn struct {
	Position packfile.Position
	Written  []text

	System    text `key:"system"`
	User      text `key:"user"`
	Assistant text `key:"assistant"`

	Call      text  `key:"call"`
	Arguments value `key:"arguments"`
	Result    value `key:"result"`
	Error     text  `key:"error"`
}

func (t *turn) check(file *packfile.File) {
	if !t.Call.IsSet() {
		isMessage := t.System.IsSet() || t.User.IsSet() || t.Assistant.IsSet()
		if !isMessage || len(t.Written) != 1 {
			file.Errorf(t.Position, "a turn is one of system, user, assistant, or call with its result; give each a dash of its own")
		}
		return
	}
	if t.System.IsSet() || t.User.IsSet() || t.Assistant.IsSet() {
		file.Errorf(t.Position, "a message and a call are two turns; give each a dash of its own")
	}
	if t.Result.IsSet() == t.Error.IsSet() {
		file.Errorf(t.Position, "a call in a conversation has either a result or an error")
	}
	if t.Arguments.IsSet() && !t.Arguments.Value.IsMapping() {
		file.Errorf(t.Arguments.Position, "the arguments of a call in a conversation must be a mapping")
	}
}

// converses reports whether the request is a proposal's with a conversation.
// That is sent in Anthropic's API, where a result can say that its call failed.
func (s *sentRequest) converses() bool {
	return s.step.action == "propose" && s.Conversation.IsSet()
}

func (s *sentRequest) conversationBody() []byte {
	var system, messages []string
	for i, t := range s.Conversation.Value {
		switch {
		case t.System.IsSet():
			system = append(system, textBlock(t.System.Value))
		case t.User.IsSet():
			messages = append(messages, message("user", textBlock(t.User.Value)))
		case t.Assistant.IsSet():
			messages = append(messages, message("assistant", textBlock(t.Assistant.Value)))
		default:
			messages = append(messages, t.callAndResult(fmt.Sprintf("toolu_%d", i+1))...)
		}
	}
	if s.step.Prompt != "" {
		messages = append(messages, message("user", textBlock(s.step.Prompt)))
	}
	const body = `{"system":[%s],"messages":[%s],"tools":[{"name":%s,"input_schema":{"type":"object"}}]}`
	return fmt.Appendf(nil, body, strings.Join(system, ","), strings.Join(messages, ","), strictjson.Quote(s.step.Propose.Value))
}

// conversationReply is the model's answer to conversationBody.
func (s *sentRequest) conversationReply() []byte {
	call := toolUse("toolu_0", s.step.Propose.Value, s.arguments())
	return fmt.Appendf(nil, `{"type":"message","role":"assistant","content":[%s],"stop_reason":"tool_use"}`, call)
}

func (t *turn) callAndResult(id string) []string {
	arguments := "{}"
	if t.Arguments.IsSet() {
		arguments = string(t.Arguments.Value.JSON())
	}
	content := t.Error.Value
	if t.Result.IsSet() {
		content = string(textOrJSON(t.Result.Value))
	}
	result := fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":%s,"is_error":%t}`, id, strictjson.Quote(content), t.Error.IsSet())
	return []string{message("assistant", toolUse(id, t.Call.Value, arguments)), message("user", result)}
}

func message(role, block string) string {
	return fmt.Sprintf(`{"role":%q,"content":[%s]}`, role, block)
}

func textBlock(words string) string {
	return `{"type":"text","text":` + strictjson.Quote(words) + `}`
}

func toolUse(id, name, arguments string) string {
	return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%s,"input":%s}`, id, strictjson.Quote(name), arguments)
}
