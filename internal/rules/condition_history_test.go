package rules

import "testing"

func TestPastArgumentsAreKeptOnlyForAConditionThatMayReadThem(t *testing.T) {
	env, err := environment()
	if err != nil {
		t.Fatal(err)
	}
	for expression, want := range map[string]bool{
		`history.exists(c, c.tool == "a" && c.ok)`:             false,
		`history.filter(c, c.ok).size() < args.limit`:          false,
		`history[size(history)-1]["tool"] == "a"`:              false,
		`"x" in args && history.all(c, c.tool != args["for"])`: false,
		`history.exists(c, c.args.path == args.path)`:          true,
		`history.exists(c, has(c.args.path))`:                  true,
		`history.exists(c, c.?args.hasValue())`:                true,
		`history.exists(c, c["ar" + "gs"] == args)`:            true,
		`history.distinct().size() == size(history)`:           true,
		`history[0] != history[1]`:                             true,
	} {
		checked, issues := env.Compile(expression)
		if issues.Err() != nil {
			t.Fatal(issues.Err())
		}
		if got := mayReadPastArguments(checked.NativeRep()); got != want {
			t.Errorf("%s: got %t", expression, got)
		}
	}
}
