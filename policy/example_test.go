package policy_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"toolgate.example/toolgate/policy"
)

func Example() {
	packs, err := policy.Load("../examples/quickstart/pack.yaml")
	if err != nil {
		log.Fatal(err)
	}
	engine, err := policy.NewEngine(packs, policy.Options{})
	if err != nil {
		log.Fatal(err)
	}
	decision := engine.Check(context.Background(), policy.Request{
		Path: "/v1/messages",
		Body: []byte(`{"tools": [{"name": "get_weather"}, {"name": "shell"}]}`),
	})
	fmt.Println(decision.Verdict, decision.Code)
	fmt.Println(decision.Findings[0].Message)
	// Output:
	// block undeclared_tool
	// tool "shell" is not declared
}

func ExampleEngine_Check() {
	packs, err := policy.Load("../examples/quickstart/pack.yaml")
	if err != nil {
		log.Fatal(err)
	}
	engine, err := policy.NewEngine(packs, policy.Options{})
	if err != nil {
		log.Fatal(err)
	}
	offering := func(name string) policy.Request {
		return policy.Request{Path: "/v1/messages", Body: []byte(`{"tools": [{"name": "` + name + `"}]}`)}
	}
	fmt.Println(engine.Check(context.Background(), offering("get_weather")).Allowed())

	// A denial is written in the caller's own protocol, here Anthropic's.
	client := httptest.NewRecorder()
	if err := engine.Check(context.Background(), offering("shell")).Reply.Write(client); err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.Code, client.Header().Get("X-Toolgate-Code"), client.Body.String()[:50])
	// Output:
	// true
	// 403 undeclared_tool {"type":"error","error":{"type":"permission_error"
}
