package main

import (
	"errors"
	"net/http"
	"strings"
)

// headerFlags are the values of a repeated --header.
type headerFlags []string

func (lines headerFlags) parse() (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if name = strings.TrimSpace(name); !found || name == "" {
			return nil, errors.New("--header takes 'Name: value'") // the line may be a token
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
}
