package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"

	"toolgate.example/toolgate/internal/authoring/cases"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/preset"
)

type testCommand struct {
	baselineFlag
	Packs    []string `arg:"" name:"pack" help:"Packs, folders of packs, test files, or preset:NAME."`
	Filter   string   `name:"run" placeholder:"REGEXP" help:"Run only the cases whose name matches."`
	AllRules bool     `help:"Fail if no case reaches some rule."`
	JUnit    string   `name:"junit" placeholder:"FILE" help:"Write the results there too, as JUnit XML."`
}

func (c *testCommand) Run() error {
	slog.SetLogLoggerLevel(slog.LevelWarn) // a case's approvals need no audit trail
	suites, err := c.runSuites()
	if err != nil {
		return err
	}
	ran := 0
	failed := 0
	for _, suite := range suites {
		ran += len(suite.Results)
		failed += c.print(suite)
	}
	if ran == 0 {
		return fmt.Errorf("no case's name matches --run %q", c.Filter)
	}
	if err := c.writeJUnit(suites); err != nil {
		return err
	}
	if failed > 0 {
		return errRefused
	}
	return nil
}

func (c *testCommand) writeJUnit(suites []*cases.Suite) error {
	if c.JUnit == "" {
		return nil
	}
	report, err := cases.JUnit(suites)
	if err != nil {
		return err
	}
	return os.WriteFile(c.JUnit, report, 0o644) //nolint:gosec // a CI server reads it, maybe as another user
}

func (c *testCommand) runSuites() (suites []*cases.Suite, err error) {
	var filter *regexp.Regexp
	if c.Filter != "" {
		filter, err = regexp.Compile(c.Filter)
		if err != nil {
			return nil, fmt.Errorf("--run: %w", err)
		}
	}
	for _, path := range c.Packs {
		found, err := findSuites(path)
		if err != nil {
			return nil, err
		}
		suites = append(suites, found...)
	}
	suites, err = c.putUnderBaseline(suites)
	if err != nil {
		return nil, err
	}
	for _, suite := range suites {
		for _, warning := range suite.Warnings() {
			fmt.Fprintln(os.Stderr, warning)
		}
		if err := suite.Run(context.Background(), filter); err != nil {
			return nil, err
		}
		if !c.AllRules {
			continue
		}
		if suite.Partial {
			return nil, errors.New("--all-rules needs every case; name the pack, and leave out --run")
		}
		suite.RequireAllRules()
	}
	return suites, nil
}

func (c *testCommand) putUnderBaseline(suites []*cases.Suite) ([]*cases.Suite, error) {
	if c.Baseline == "" {
		return suites, nil
	}
	baseline, _, err := pack.LoadBaseline(c.Baseline)
	if err != nil {
		return nil, err
	}
	printWarnings(os.Stderr, []*pack.Pack{baseline})
	for _, suite := range suites {
		if err := suite.PutUnder(baseline, c.Baseline); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(suites, (*cases.Suite).IsUntestedBaseline), nil
}

func findSuites(path string) ([]*cases.Suite, error) {
	if preset.Is(path) {
		return cases.FindPreset(path)
	}
	return cases.Find(path)
}

// print prints the results of a suite, and returns how many cases failed.
func (c *testCommand) print(suite *cases.Suite) (failed int) {
	for _, result := range suite.Results {
		if result.Failure != nil {
			printFailure(&result)
			failed++
		}
	}
	path := printable(suite.Path)
	if failed > 0 {
		fmt.Printf("%s %s: %d passed, %d failed\n", red.paint("FAIL"), path, len(suite.Results)-failed, failed)
	} else if len(suite.Results) > 0 {
		fmt.Printf("%s   %s: %d passed\n", green.paint("ok"), path, len(suite.Results))
	}
	if rules := suite.Unreached(); len(rules) > 0 && !c.AllRules {
		fmt.Println(yellow.paint("  no case reaches these rules"))
		printIndented(rules)
	}
	return failed
}

func printFailure(result *cases.Result) {
	failure := result.Failure
	fmt.Printf("%s %s: %s\n", red.paint("FAIL"), printable(result.Place), printable(result.Name))
	if where := failure.Where(); where != result.Place {
		fmt.Println("  step:    ", printable(where))
	}
	if failure.Problem != "" {
		fmt.Println(" ", printable(failure.Problem))
	} else {
		fmt.Println("  expected:", green.paint(printable(failure.Expected)))
		fmt.Println("  actual:  ", red.paint(printable(failure.Actual)))
		if len(failure.Findings) == 0 {
			fmt.Println(dim.paint("    no rule objected"))
		}
	}
	printIndented(failure.Findings)
	fmt.Println()
}

func printIndented(lines []string) {
	for _, line := range lines {
		fmt.Println("   ", printable(line))
	}
}
