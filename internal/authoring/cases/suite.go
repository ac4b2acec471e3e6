package cases

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/policy/decision"
)

// A Suite is a pack with its tests.
type Suite struct {
	Path    string // of the pack
	Partial bool   // some of its tests were not asked for
	Results []Result

	pack      *pack.Pack
	files     []loadedFile
	unreached []rules.Listed

	baselinePath string
}

type loadedFile struct {
	path string
	testFile
}

// A Result is how a case went.
type Result struct {
	Name    string
	Place   string // file:line
	Took    time.Duration
	Failure *Failure // nil if it passed
}

// A Failure is a step whose decision is not the expected one, or that has a Problem.
type Failure struct {
	Place            string // file:line
	Round            int    // of times, or 0
	Problem          string
	Expected, Actual string
	Findings         []string // each after its rule's file:line
}

// Where is the step's place, and its round if it has several.
func (f *Failure) Where() string {
	if f.Round > 0 {
		return fmt.Sprintf("%s, round %d", f.Place, f.Round)
	}
	return f.Place
}

func placeOf(at packfile.Position) string { return at.File + ":" + strconv.Itoa(at.Line) }

// Warnings are the pack's.
func (s *Suite) Warnings() []string { return s.pack.Warnings() }

// PutUnder has the cases run under a baseline, which was loaded from path.
func (s *Suite) PutUnder(baseline *pack.Pack, path string) (err error) {
	s.baselinePath = path
	s.pack, err = s.pack.Under(baseline)
	return err
}

// IsUntestedBaseline reports whether the pack is the baseline itself, which lies among the others and has no tests.
func (s *Suite) IsUntestedBaseline() bool {
	own, ownErr := os.Stat(s.Path)
	baseline, err := os.Stat(s.baselinePath)
	return len(s.files) == 0 && ownErr == nil && err == nil && os.SameFile(own, baseline)
}

// Run fills Results from the cases whose name matches. A nil filter matches all.
func (s *Suite) Run(ctx context.Context, filter *regexp.Regexp) error {
	s.Partial = s.Partial || filter != nil
	if len(s.files) == 0 {
		s.fail("no tests", s.Path+":1", "the pack has no tests; write them in "+stem(s.Path)+"_test.yaml beside it")
	}
	for _, file := range s.files {
		if len(file.Cases) == 0 {
			s.fail("no cases", file.path+":1", "the file has no cases; list some under cases")
		}
		for i := range file.Cases {
			testCase := &file.Cases[i]
			if filter != nil && !filter.MatchString(testCase.title()) {
				continue
			}
			if err := s.runCase(ctx, &file.testFile, testCase); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Suite) fail(name, place, problem string) {
	s.Results = append(s.Results, Result{Name: name, Place: place, Failure: &Failure{Place: place, Problem: problem}})
}

func (s *Suite) runCase(ctx context.Context, file *testFile, testCase *step) (err error) {
	start := time.Now()
	c := &runner{suite: s}
	c.now.Store(&start)
	c.setClock(file.Now)
	options := engine.Options{Offline: true, Now: func() time.Time { return *c.now.Load() }}
	c.engine, err = engine.New([]*pack.Pack{s.pack}, options)
	if err != nil {
		return err
	}
	result := Result{Name: testCase.title(), Place: placeOf(testCase.Position)}
	result.Failure = c.run(ctx, testCase, file.settings, 0)
	if result.Failure == nil && !c.hasCompared {
		result.Failure = &Failure{Place: result.Place, Problem: "this expects nothing; add a request with expect"}
	}
	result.Took = time.Since(start)
	s.Results = append(s.Results, result)
	return c.engine.Close()
}

// locate gives a rule the folder that findings leave out.
func (s *Suite) locate(rule string) string { return filepath.Join(filepath.Dir(s.Path), rule) }

func (s *Suite) describe(findings []decision.Finding) (lines []string) {
	for _, finding := range findings {
		line := finding.Message
		folder := filepath.Dir(s.Path)
		if baseline := s.pack.Baseline(); baseline != nil && finding.Pack == baseline.Label() {
			folder = filepath.Dir(s.baselinePath)
		}
		if finding.Rule != "" {
			line = filepath.Join(folder, finding.Rule) + ": " + line
		}
		if finding.Waived != nil {
			line += " [waived by " + filepath.Join(folder, finding.Waived.Rule) + "]"
		} else if finding.Shadow {
			line += " [shadow]"
		}
		lines = append(lines, line)
	}
	return lines
}
