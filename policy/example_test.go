package policy_test

import (
	"context"
	"fmt"
	"log"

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
