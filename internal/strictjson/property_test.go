package strictjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// jsontext has one switch for invalid UTF-8 and lone surrogates, and Parse
// refuses only the first.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

func mustParse(t *testing.T, text string) Value {
	t.Helper()
	v, err := ParseString(text)
	if err != nil {
		t.Fatalf("%.200q: %v", text, err)
	}
	return v
}

func TestParseAgreesWithJSONText(t *testing.T) {
	g := newGenerator(1)
	seen := map[bool]int{}
	var parser Parser
	for range 20000 {
		data := g.mutate(g.text())
		want := utf8.Valid(data) && jsontext.Value(data).IsValid(lenient...)
		if _, err := parser.Parse(data); (err == nil) != want || (err != nil && !errors.Is(err, ErrMalformed)) {
			t.Fatalf("%q: got %v, want valid = %v", data, err, want)
		}
		seen[want]++
	}
	if min(seen[true], seen[false]) < 4000 {
		t.Errorf("the cases are lopsided: %v", seen)
	}
}

func TestDecodeAgreesWithEncodingJSON(t *testing.T) {
	g := newGenerator(2)
	for range 5000 {
		text := g.text()
		budget := 1 << 20
		got, err := mustParse(t, text).Decode(&budget)
		if unique := jsontext.Value(text).IsValid(lenient[0]); unique != (err == nil) || (!unique && !errors.Is(err, ErrAmbiguous)) {
			t.Fatalf("%q: got %v, with unique keys = %v", text, err, unique)
		}
		if err != nil {
			continue
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %#v, want %#v (%v)", text, got, want, err)
		}
	}
}

// view lists all that v's methods show of it, and returns its children.
func view(v Value) (shown []string, children []Value) {
	for key, member := range v.Members() {
		shown = append(shown, key, member.Raw)
		children = append(children, member)
	}
	for _, element := range v.Elements() {
		shown = append(shown, element.Raw)
		children = append(children, element)
	}
	for i, object := range v.Objects() {
		shown = append(shown, fmt.Sprint(i, object.Raw))
	}
	for _, key := range []string{"tools", "name", "absent"} {
		member, err := v.Get(key)
		shown = append(shown, fmt.Sprint(member.Raw, err))
	}
	return shown, children
}

// tokens lists v's keys and children as jsontext finds them.
func tokens(v Value) (shown []string) {
	decoder := jsontext.NewDecoder(strings.NewReader(v.Raw), lenient...)
	_, _ = decoder.ReadToken()
	for {
		if v.IsObject() {
			key, _ := decoder.ReadToken()
			shown = append(shown, key.String())
		}
		child, err := decoder.ReadValue()
		if err != nil && v.IsObject() {
			return shown[:len(shown)-1]
		} else if err != nil {
			return shown
		}
		shown = append(shown, string(child))
	}
}

func checkWalk(t *testing.T, v Value) {
	t.Helper()
	got, children := view(v)
	plain, _ := view(Value{Raw: v.Raw})
	indexed, _ := view(Value{Raw: v.Raw}.Indexed())
	if want := tokens(v); !slices.Equal(got, plain) || !slices.Equal(got, indexed) || !slices.Equal(got[:len(want)], want) {
		t.Fatalf("%.200q:\noutline  %.80q\ngjson    %.80q\nindexed  %.80q\njsontext %.80q", v.Raw, got, plain, indexed, want)
	}
	for _, child := range children {
		checkWalk(t, child)
	}
}

func TestOutlineAgreesWithGJSON(t *testing.T) {
	g := newGenerator(3)
	for range 1500 {
		checkWalk(t, mustParse(t, g.text()))
	}
}

func TestFullOutlineLosesNothing(t *testing.T) {
	g := newGenerator(4)
	for room := -2; room < 30; room++ {
		last := `{"a":` + g.value(4) + `,"b":[{"c":` + g.value(3) + `}],"d":1}`
		root := mustParse(t, `{"name":[`+strings.Repeat("{},", maxNodes-room-3)+`{}],"tools":`+last+`}`)
		got, err := root.Get("tools")
		if err != nil || got.Raw != last {
			t.Fatalf("with room for %d nodes: got %q, %v", room, got.Raw, err)
		}
		if root.outline != nil && len(root.outline.nodes) > maxNodes {
			t.Fatalf("the outline grew to %d nodes", len(root.outline.nodes))
		}
		checkWalk(t, got)
	}
}

func TestQuoteAgreesWithJSONText(t *testing.T) {
	g := newGenerator(5)
	for range 5000 {
		text := string(g.mutate(g.text()))
		for _, part := range append(strings.Split(text, `"`), text) {
			want, _ := jsontext.AppendQuote(nil, part)
			if got := Quote(part); got != string(want) {
				t.Fatalf("%q: got %s, want %s", part, got, want)
			}
		}
	}
}
