// Package cases runs the tests that stand beside a pack, in *_test.yaml files.
package cases

import (
	"cmp"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/packfile"
)

type (
	text  = packfile.At[string]
	value = packfile.At[packfile.Node]
	names = packfile.At[[]string]
	tools = packfile.At[[]packfile.Node]
)

// A testFile is one *_test.yaml.
type testFile struct {
	settings
	Now         text   `key:"now"`
	Unreachable []text `key:"unreachable" is:"lone"`
	Cases       []step `key:"cases" is:"short"`
}

// settings say how a request is sent. Steps inherit them.
type settings struct {
	Caller  packfile.At[caller]               `key:"caller"`
	Route   text                              `key:"route" enum:"mcp,rest,call,dispatch"`
	Method  text                              `key:"method"`
	Host    text                              `key:"host"`
	Path    text                              `key:"path"`
	Headers packfile.At[packfile.Map[string]] `key:"headers"`

	OwnTools  packfile.At[bool] `key:"own_tools"`
	Validator text              `key:"validator" enum:"valid,invalid,error,live"`

	Conversation packfile.At[[]turn] `key:"conversation"` // only a proposal has one
}

// within fills in what s does not set from the settings around it.
func (s settings) within(outer settings) settings {
	if !s.Caller.IsSet() {
		s.Caller = outer.Caller
	}
	if !s.Headers.IsSet() {
		s.Headers = outer.Headers
	}
	if !s.Conversation.IsSet() {
		s.Conversation = outer.Conversation
	}
	s.Route = cmp.Or(s.Route, outer.Route)
	s.Method = cmp.Or(s.Method, outer.Method)
	s.Host = cmp.Or(s.Host, outer.Host)
	s.Path = cmp.Or(s.Path, outer.Path)
	s.OwnTools = cmp.Or(s.OwnTools, outer.OwnTools)
	s.Validator = cmp.Or(s.Validator, outer.Validator)
	return s
}

// since keeps only the settings that differ from earlier ones, by where they were written.
func (s settings) since(earlier settings) settings {
	return settings{
		Caller:    changed(s.Caller, earlier.Caller),
		Route:     changed(s.Route, earlier.Route),
		Method:    changed(s.Method, earlier.Method),
		Host:      changed(s.Host, earlier.Host),
		Path:      changed(s.Path, earlier.Path),
		Headers:   changed(s.Headers, earlier.Headers),
		OwnTools:  changed(s.OwnTools, earlier.OwnTools),
		Validator: changed(s.Validator, earlier.Validator),

		Conversation: changed(s.Conversation, earlier.Conversation),
	}
}

func changed[T any](now, earlier packfile.At[T]) packfile.At[T] {
	if now.Position == earlier.Position {
		return packfile.At[T]{}
	}
	return now
}

type caller struct {
	ID     string   `key:"id" is:"short"`
	Scopes []string `key:"scopes" is:"lone"`
	Groups []string `key:"groups" is:"lone"`
	Claims value    `key:"claims"`
}

// A step does one thing, or holds other steps. A case is a step at the top.
type step struct {
	Position packfile.Position
	Written  []text
	Name     string `key:"name"`
	settings
	Now   text                `key:"now"`
	Times packfile.At[int]    `key:"times"`
	Steps packfile.At[[]step] `key:"steps"`

	Offer     tools  `key:"offer" is:"lone"`
	Prompt    string `key:"prompt"`
	Propose   text   `key:"propose"`
	Call      text   `key:"call"`
	Arguments value  `key:"arguments"`
	List      tools  `key:"list" is:"lone"`
	Body      value  `key:"body"`
	File      text   `key:"file"`

	Read          text  `key:"read"`
	GetPrompt     text  `key:"get_prompt"`
	ListResources names `key:"list_resources" is:"lone"`
	ListTemplates names `key:"list_templates" is:"lone"`
	ListPrompts   names `key:"list_prompts" is:"lone"`

	Result       value            `key:"result"`
	Error        text             `key:"error" enum:"timeout,failed,not_run"`
	Response     value            `key:"response"`
	ResponseFile text             `key:"response_file"`
	Status       packfile.At[int] `key:"status"`
	ContentType  string           `key:"content_type"`

	Do      text                       `key:"do" is:"short" enum:"repeat,approve,deny"`
	Reason  string                     `key:"reason"`
	Resolve text                       `key:"resolve" enum:"committed,impossible"`
	Advance packfile.At[time.Duration] `key:"advance"`

	Expect expectation `key:"expect"`

	action                 string // a key of companions
	requestBody, replyBody []byte // of body or file, and of response or response_file
}

func (s *step) hasRawResponse() bool { return s.Response.IsSet() || s.ResponseFile.IsSet() }

// makesUpResponse reports whether the step's request comes with its own response.
func (s *step) makesUpResponse() bool {
	_, listsItems := itemLists[s.action]
	return s.Propose.IsSet() || s.List.IsSet() || listsItems
}

// answers reports whether the step says what the upstream answers.
func (s *step) answers() bool {
	return s.Result.IsSet() || s.Error.IsSet() || s.hasRawResponse() || s.makesUpResponse()
}

// title names a case, or a step in a failure.
func (s *step) title() string {
	if s.Name != "" {
		return s.Name
	}
	if len(s.Steps.Value) > 0 {
		return s.Steps.Value[0].title()
	}
	title := s.action
	if subject := s.Call.Value + s.Propose.Value + s.Read.Value + s.GetPrompt.Value + s.File.Value; subject != "" {
		title += " " + subject
	}
	for _, entry := range slices.Concat(s.Offer.Value, s.List.Value) {
		if name := entry.Child("name"); name != nil {
			entry = *name
		}
		if name, isText := entry.Text(); isText {
			title += " " + name
		}
	}
	return title
}
