package e2e_test

import (
	"sync"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestABurstOfCallsThatFailDeepInARecursiveSchemaStaysWithinTheBound(t *testing.T) {
	t.Parallel()
	gate := startLimited(t, `
policy:
  tool-validation:
    declared_tools: [t]
    schemas:
      t:
        properties: {v: {$ref: '#/$defs/filter'}}
        $defs:
          args: {type: array, items: {$ref: '#/$defs/filter'}}
          filter:
            anyOf:
              - {required: [field], properties: {field: {type: string}}}
              - {required: [op, args], properties: {op: {const: all}, args: {$ref: '#/$defs/args'}}}
              - {required: [op, args], properties: {op: {const: any}, args: {$ref: '#/$defs/args'}}}
  argument-validation: {}`)
	filter := func(field string) string {
		return nestedIn(10, `{"op":"any","args":[`, `{"field":`+field+`}`, "]}")
	}
	answers := make([]harness.Response, 96)
	var burst sync.WaitGroup
	for i := range answers {
		burst.Go(func() { answers[i] = gate.call(t, "t", filter("1")) })
	}
	wantAnswer(t, gate.call(t, "t", filter(`"name"`)), "allow")
	burst.Wait()
	for _, answer := range answers {
		wantAnswer(t, answer, "invalid_arguments", "must fit one of the allowed forms")
	}
}
