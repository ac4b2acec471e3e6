package strictjson

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// sameEitherWay scans the string after `[0,` with skipText and without it.
func sameEitherWay(t *testing.T, content string) {
	t.Helper()
	data := []byte(`[0,"` + content)
	for _, isLenient := range []bool{false, true} {
		fast := scanner{data: data, isLenient: isLenient}
		plain := fast
		end, isPlain := fast.quoted(3)
		wantEnd, wantPlain := plain.quotedFrom(4, true)
		isSame := end == wantEnd && isPlain == wantPlain && fast.isLoose == plain.isLoose
		if !isSame || (end == failed && fast.err.Error() != plain.err.Error()) {
			t.Fatalf("%q: %d, %v, %v; want %d, %v, %v", content, end, isPlain, fast.err, wantEnd, wantPlain, plain.err)
		}
	}
}

var padding = strings.Repeat(" ", 80)

func TestVectorsAgreeOnEveryPairOfBytes(t *testing.T) {
	for _, offset := range []int{0, 29, 30, 31} {
		for pair := range 1 << 16 {
			start := padding[:offset] + string([]byte{byte(pair >> 8), byte(pair)})
			for _, rest := range []string{"", "\x80", "\x80\x80", "0a9F"} {
				sameEitherWay(t, start+rest+`"`+padding)
			}
		}
	}
}

func TestVectorsAgreeOnEveryDigitOfAnEscape(t *testing.T) {
	for offset := range 40 {
		for digit := range 4 {
			for c := range 256 {
				escape := []byte(`\u0000`)
				escape[2+digit] = byte(c)
				sameEitherWay(t, fmt.Sprintf(`%s%s"%s`, padding[:offset], escape, padding))
			}
		}
	}
}

func TestVectorsAgreeOnMixedText(t *testing.T) {
	valid := []string{"a", "word ", padding[:27], `\\`, `\\\\\\`, `\"`, `\n`, `\r`, `\/`, `\u00e9`, "é", "日本", "🙂", "\x7f"}
	other := []string{`"`, `\`, `\u12`, `\x`, "\x00", "\n", "\x80", "\xc3", "\xe2\x82", "\xf0\x9f\x99", "\xed\xa0\x80", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		var text strings.Builder
		for range random.IntN(60) {
			pieces := valid
			if random.IntN(30) == 0 {
				pieces = other
			}
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		sameEitherWay(t, text.String()+`"`+padding[:random.IntN(40)])
	}
}
