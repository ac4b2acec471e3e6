package learn

import (
	"fmt"
	"regexp"
	"testing"
)

func recordedCall(name, arguments, outcome string) string {
	const line = `{"toolgate_recording":3,"time":"2030-01-31T09:00:00Z","decision_id":"A","stage":"call","calls":[{"name":%q,"arguments":%s}],"outcome":%s}` + "\n"
	return fmt.Sprintf(line, name, arguments, outcome)
}

const passed = `{"verdict":"allow"}`

func withDataFlow(pack string) string {
	return regexp.MustCompile(`(?m)^( *)# (approval:|idempotency:|data-flow:|identity:|  )`).ReplaceAllString(pack, "$1$2")
}

func TestDataFlowIsDraftedFromDefinitions(t *testing.T) {
	const text = `{"type":"string"}`
	annotated := func(name, properties, hints string) string {
		return fmt.Sprintf(`{"name":%q,"inputSchema":{"properties":{%s}},"annotations":%s}`, name, properties, hints)
	}
	pack := learned(t,
		defined("send", `{"$defs":{"p":{"properties":{"who":{"type":"string","format":"email"}}}},"properties":{`+
			`"to":{"anyOf":[{"type":"array","items":`+text+`},{"type":"null"}]},"a.b_url":`+text+`,"htmlBody":`+text+
			`,"people":{"type":"array","items":{"$ref":"#/$defs/p"}}}}`),
		defined("report", `{"properties":{"to":{"type":"string","format":"date"}}}`),
		defined("search_mail", `{"properties":{"to":`+text+`}}`),
		defined("loop", `{"properties":{"next":{"$ref":"#/properties/next"}}}`),
		annotated("open", `"url":`+text, `{"readOnlyHint":true}`),
		annotated("whois", `"email":`+text, `{"readOnlyHint":true}`),
		annotated("drop", `"fileId":{"type":"integer"}`, `{}`),
		annotated("post", `"text":`+text, `{"destructiveHint":false}`),
		annotated("deploy", ``, `{}`),
	).pack
	mentions(t, pack,
		`#     send: {links: [htmlBody], targets: ["a\\.b_url", "people.#.who", to]}`,
		`open: {targets: [url]}`, `drop: {from: user, targets: [fileId]}`, `post: {links: [text]}`, `deploy: {after_untrusted: true}`)
	lacks(t, pack, "#     report", "#     search_mail", "#     whois", "#     loop", "known:")
	enforce(t, pack).wants("", call("deploy", "{}"))
	enforce(t, withDataFlow(pack)).wants("", call("open", `{"url":"https://example.org"}`))
}

func TestKnownHoldsOnlyWhatPassed(t *testing.T) {
	pack := learned(t, recordedCall("send", `{"to":["ann@a.example"],"body":"See https://docs.a.example/x or https://a.example/?key=s3cret https://a.example/hook/s3cret4u7x9k2m1q8w5z0b"}`, passed)+
		recordedCall("send", `{"to":["*@wide.example","a\n  tools: {}"]}`, passed)+
		recordedCall("send", `{"to":["blocked@b.example"]}`, `{"verdict":"block"}`)+
		recordedCall("send", `{"to":["pending@b.example"]}`, `{"verdict":"pending"}`)+
		recordedCall("send", `{"to":["watched@b.example"]}`, `{"verdict":"allow","shadow_verdict":"pending"}`)+
		recordedCall("search", `{"from":"sought@b.example"}`, passed)).pack
	mentions(t, pack, "ann@a.example", "docs.a.example/x", "send: {links: [body], targets: [to]}")
	lacks(t, pack, "b.example", "s3cret", `"*@wide.example"`)
	enforce(t, withDataFlow(pack)).wants("", call("send", `{"to":["ann@a.example"]}`))
}

func TestRelearningKeepsAnEditedDataFlow(t *testing.T) {
	old, err := ReadOld(saved(t, `
policy:
  tool-validation: {declared_tools: ["pay*", send, login]}
  data-flow:
    mode: shadow
    known: [GB11]
    tools:
      "pay*": {targets: [account]}
      login: {targets: [password], from: user}
`))
	if err != nil {
		t.Fatal(err)
	}
	same := recordedCall("pay_now", `{"account":"GB11"}`, passed) +
		recordedCall("login", `{"password":"hunter2"}`, passed) +
		recordedCall("send", `{"to":"ann@a.example"}`, passed)
	mentions(t, learnedBeside(t, old, same).pack, "Nothing is new")

	got := learnedBeside(t, old, same+recordedCall("pay_now", `{"account":"de22"}`, passed)+recordedCall("share", `{"with":"bo@a.example"}`, passed)).pack
	mentions(t, got, `known: ["bo@a.example", de22]`, "share: {targets: [with]}")
	lacks(t, got, "pay", "send:")
}
