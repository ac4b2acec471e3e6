package strictjson

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// These benchmarks put each hand-written reader and writer beside the library that could replace it.

var agentRequest = `{"model":"m","messages":[` +
	strings.Repeat(`{"role":"user","content":[{"type":"text","text":"`+strings.Repeat("Read the file, then say what it does. ", 20)+`\n"}]},`, 60) +
	`{}],"tools":[` + strings.Repeat(`{"name":"read_file","input_schema":{"type":"object","properties":{"path":{"maxLength":4096}}}},`, 30) + `{}]}`

func BenchmarkParse(b *testing.B) {
	data := []byte(agentRequest)
	b.Run("strictjson", func(b *testing.B) {
		var parser Parser
		for b.Loop() {
			_, _ = parser.Parse(data)
		}
	})
	b.Run("jsontext", func(b *testing.B) {
		for b.Loop() {
			jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true))
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	const arguments = `{"city":"Paris","unit":"celsius","days":3,"fields":["wind","rain"]}`
	b.Run("strictjson", func(b *testing.B) {
		for b.Loop() {
			_, _ = Value{Raw: arguments}.Decode(new(math.MaxInt))
		}
	})
	b.Run("encoding/json", func(b *testing.B) {
		for b.Loop() {
			var tree Tree
			decoder := json.NewDecoder(strings.NewReader(arguments))
			decoder.UseNumber()
			_ = decoder.Decode(&tree)
		}
	})
}

func BenchmarkAppendQuote(b *testing.B) {
	const text = "mcp__files__write_file"
	b.Run("strictjson", func(b *testing.B) {
		for b.Loop() {
			var buffer [64]byte
			AppendQuote(buffer[:0], text)
		}
	})
	b.Run("jsontext", func(b *testing.B) {
		for b.Loop() {
			var buffer [64]byte
			_, _ = jsontext.AppendQuote(buffer[:0], text)
		}
	})
}
