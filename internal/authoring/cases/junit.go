package cases

import (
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
			colon := strings.LastIndex(result.Place, ":")
			file := result.Place[:colon]
			line := result.Place[colon+1:]
			one := junitCase{Name: result.Name, Class: suite.pack.Name(), File: file, Line: line, Time: fmt.Sprintf("%.3f", result.Took.Seconds())}
			if f := result.Failure; f != nil {
				message := f.Problem
				if message == "" {
					message = "expected " + f.Expected + "; got " + f.Actual
				}
				one.Failure = &junitFailure{message, strings.Join(append([]string{f.Where() + ": " + message}, f.Findings...), "\n")}
				written.Failures++
			}
			written.Cases = append(written.Cases, one)
		}
		report.Suites = append(report.Suites, written)
	}
	body, err := xml.MarshalIndent(report, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, body), err
}

// Where is the step's place, and its round if it has several.
func (f *Failure) Where() string {
	if f.Round > 0 {
		return fmt.Sprintf("%s, round %d", f.Place, f.Round)
	}
	return f.Place
}
