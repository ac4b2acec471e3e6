package strictjson

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestMalformedTextsGiveTheOffset(t *testing.T) {
	for text, offset := range map[string]int{
		``: 0, `{"a":1`: 6, `{"a":1,}`: 7, `{"a" 1}`: 5, `{a:1}`: 1, `{} {}`: 3, `[1}`: 2, `[01]`: 2, `[1.]`: 3,
		`[NaN]`: 1, `[tru]`: 1, `[/**/]`: 1, `["\x"]`: 2, `["\u12g4"]`: 2, "[\"a\nb\"]": 3,
		"[\"0123456789\xff\"]": 12, "[\"\xed\xa0\x80\"]": 2, "{}\x00": 2,
	} {
		_, err := ParseString(text)
		if !errors.Is(err, ErrMalformed) || !strings.HasSuffix(err.Error(), fmt.Sprint(" offset ", offset)) {
			t.Errorf("%q: got %v, want offset %d", text, err, offset)
		}
	}
}

func TestDepth(t *testing.T) {
	for depth, want := range map[int]error{256: nil, 257: ErrTooLarge, 1 << 20: ErrTooLarge} {
		for opener, closer := range map[string]string{"[": "]", `{"a":`: "}"} {
			if _, err := ParseString(strings.Repeat(opener, depth) + "0" + strings.Repeat(closer, depth)); !errors.Is(err, want) {
				t.Errorf("%s %d deep: got %v, want %v", opener, depth, err, want)
			}
		}
	}
}

func TestDecodeLimits(t *testing.T) {
	digits := strings.Repeat("9", 999)
	for text, want := range map[string]error{
		"-1." + digits: nil, "1" + digits + "e5": nil, "11" + digits: ErrTooLarge, "1.1" + digits: ErrTooLarge,
		"1e10000": nil, "1E-10000": nil, "1e+10001": ErrTooLarge, "1e-10001": ErrTooLarge, "1e" + digits: ErrTooLarge,
		"[1e10001,1]": ErrTooLarge, "[1,2,3]": nil, "[1,2,3,4]": ErrTooLarge,
	} {
		budget := 4
		if _, err := mustParse(t, text).Decode(&budget); !errors.Is(err, want) {
			t.Errorf("%.20s: got %v, want %v", text, err, want)
		}
	}
}

func TestGetRefusesASecondReading(t *testing.T) {
	for _, text := range []string{
		`{"kinds":1,"kinds":1}`, `{"kinds":null,"k\u0069nds":1}`, `{"Kinds":1}`, `{"kinds":1,"KINDS":2}`,
		`{"kindſ":1}`, `{"\u212Ainds":1}`, `{"kınds":1}`, `{"kİnds":1}`,
	} {
		for _, v := range []Value{mustParse(t, text), {Raw: text}} {
			if _, err := v.Get("kinds"); !errors.Is(err, ErrAmbiguous) {
				t.Errorf("%s: got %v", text, err)
			}
		}
	}
	got, err := mustParse(t, `{"a":1,"a":2,"Kind":3,"k\u0069nds":4,"b":{"Kinds":5}}`).Get("kinds")
	if got.Raw != "4" || err != nil {
		t.Errorf("beside other keys: got %q, %v", got.Raw, err)
	}
}

func TestObjectsUnwrapsArrays(t *testing.T) {
	var got []string
	for i, object := range mustParse(t, `[1,{"a":[{}]},["{",[{"b":"]"}],{}],"}"]`).Objects() {
		got = append(got, fmt.Sprint(i, object.Raw))
	}
	if want := []string{`1{"a":[{}]}`, `2{"b":"]"}`, `2{}`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAbsentValue(t *testing.T) {
	var absent Value
	budget := 1
	tree, err := absent.Decode(&budget)
	if _, children := view(absent.Indexed()); tree != nil || err != nil || children != nil || absent.Present() || absent.Text() != "" {
		t.Errorf("got %v, %v, %v", tree, err, children)
	}
}
