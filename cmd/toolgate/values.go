package main

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
)

// The kinds of value that several commands take.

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

// openInput takes - for standard input.
func openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(path)
}
