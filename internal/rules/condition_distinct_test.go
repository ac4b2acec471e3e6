package rules

import (
	"testing"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
)

func TestDistinctAgreesWithCELs(t *testing.T) {
	const mixed = `[1, 1.0, 1u, 1.5, 1.5, 0, -0.0, 1e300, 1e300, 1e18, 1000000000000000000, "1", b"1", b"1", "", null, null, true, false, "true",
		[], {}, [1], [1.0], [[1]], [1, 2], [2, 1], [12], ["a", "b"], ["ab"], {"a": 1, "b": 2}, {"b": 2.0, "a": 1}, {"a": 2, "b": 1},
		timestamp("2030-01-01T01:00:00+01:00"), timestamp("2030-01-01T00:00:00Z"), timestamp("2030-01-01T00:00:00.5Z"),
		duration("60s"), duration("1m"), duration("1s"), optional.of(1), optional.of(1.0), optional.of(2), optional.none(), int, string, int]`
	distinct := func(env *cel.Env, err error) ref.Val {
		if err != nil {
			t.Fatal(err)
		}
		checked, issues := env.Compile(mixed + ".distinct()")
		if issues.Err() != nil {
			t.Fatal(issues.Err())
		}
		program, _ := env.Program(checked)
		value, _, err := program.Eval(cel.NoVars())
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	if ours, theirs := distinct(environment()), distinct(cel.NewEnv(cel.OptionalTypes(), ext.Lists())); ours.Equal(theirs) != types.True {
		t.Errorf("got %v\nwant %v", ours, theirs)
	}
}
