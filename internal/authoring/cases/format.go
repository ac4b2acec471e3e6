// Package cases runs the tests that stand beside a pack, in *_test.yaml files.
package cases

import (
	"cmp"
	"time"

	"toolgate.example/toolgate/internal/packfile"
)

type (
	text  = packfile.At[string]
	value = packfile.At[packfile.Node]
	tools = packfile.At[[]packfile.Node]
)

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

	Validator text `key:"validator" enum:"valid,invalid,error,live"`
}

func (s settings) within(outer settings) settings {
	if !s.Caller.IsSet() {
		s.Caller = outer.Caller
	}
	if !s.Headers.IsSet() {
		s.Headers = outer.Headers
	}
	s.Route = cmp.Or(s.Route, outer.Route)
	s.Method = cmp.Or(s.Method, outer.Method)
	s.Host = cmp.Or(s.Host, outer.Host)
	s.Path = cmp.Or(s.Path, outer.Path)
	s.Validator = cmp.Or(s.Validator, outer.Validator)
	return s
}

// since keeps the settings that were written elsewhere than those of earlier.
func (s settings) since(earlier settings) settings {
	return settings{
		changed(s.Caller, earlier.Caller), changed(s.Route, earlier.Route), changed(s.Method, earlier.Method),
		changed(s.Host, earlier.Host), changed(s.Path, earlier.Path), changed(s.Headers, earlier.Headers),
		changed(s.Validator, earlier.Validator),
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

func (s *step) answers() bool {
	return s.Result.IsSet() || s.Error.IsSet() || s.Response.IsSet() || s.ResponseFile.IsSet() || s.Propose.IsSet() || s.List.IsSet()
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
	if subject := s.Call.Value + s.Propose.Value + s.File.Value; subject != "" {
		title += " " + subject
	}
	for _, tool := range append(s.Offer.Value, s.List.Value...) {
		if name := tool.Child("name"); name != nil {
			tool = *name
		}
		if name, ok := tool.Text(); ok {
			title += " " + name
		}
	}
	return title
}
