package main

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
)

// The kinds of value that several commands take.

// A byteSize is written as 1048576 or 8MiB.
type byteSize int

func (s *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size == 0 || size > 1<<30 {
		return errors.New("give a size from 1 byte to 1GiB, such as 1048576 or 8MiB")
	}
	*s = byteSize(size)
	return nil
}

// headerFlags are the values of a repeated --header.
type headerFlags []string

func (lines headerFlags) parse() (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		if !found || name == "" {
			return nil, errors.New("--header takes 'Name: value'") // the line may be a token
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
}

// parseWebURL accepts only a whole http or https URL.
func parseWebURL(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return nil, false
	}
	return u, u.Scheme == "http" || u.Scheme == "https"
}

// openInput opens a file, or standard input for "-".
func openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(path)
}
