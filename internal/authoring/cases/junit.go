package cases

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    string        `xml:"line,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes the results of suites that have run, for a CI server.
func JUnit(suites []*Suite) ([]byte, error) {
	var report struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, suite := range suites {
		written := junitSuite{Name: suite.Path, Tests: len(suite.Results)}
		for _, result := range suite.Results {
			written.Cases = append(written.Cases, newJUnitCase(suite, &result))
			if result.Failure != nil {
				written.Failures++
			}
		}
		report.Suites = append(report.Suites, written)
	}
	body, err := xml.MarshalIndent(report, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, body), err
}

func newJUnitCase(suite *Suite, result *Result) junitCase {
	colon := strings.LastIndex(result.Place, ":")
	written := junitCase{
		Name:  result.Name,
		Class: suite.pack.Name(),
		File:  result.Place[:colon],
		Line:  result.Place[colon+1:],
		Time:  fmt.Sprintf("%.3f", result.Took.Seconds()),
	}
	if failure := result.Failure; failure != nil {
		message := cmp.Or(failure.Problem, "expected "+failure.Expected+"; got "+failure.Actual)
		lines := append([]string{failure.Where() + ": " + message}, failure.Findings...)
		written.Failure = &junitFailure{Message: message, Text: strings.Join(lines, "\n")}
	}
	return written
}
