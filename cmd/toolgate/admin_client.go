package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/policy/decision"
)

// adminFlags are those of every command that uses the admin API.
type adminFlags struct {
	Admin     string `required:"" placeholder:"ADDRESS|URL" help:"Where serve has its --admin. The token, or an approver's JWT, is read from TOOLGATE_ADMIN_TOKEN."`
	AdminCA   string `name:"admin-ca" placeholder:"FILE" help:"Use TLS, and trust these CAs and not the system's."`
	AdminCert string `placeholder:"FILE" help:"Use TLS, and show this client certificate."`
	AdminKey  string `placeholder:"FILE" help:"The key of --admin-cert."`
	JSON      bool   `name:"json" help:"Print JSON, as the API gives it."`
}

// adminToken is no flag, since every user of a machine can read those.
func adminToken() string { return strings.TrimSpace(os.Getenv("TOOLGATE_ADMIN_TOKEN")) }

// ask makes a GET or, with a body, a POST.
func ask[T any](f *adminFlags, path string, body []byte) (answer T, err error) {
	if adminToken() == "" {
		return answer, errors.New("set TOOLGATE_ADMIN_TOKEN to the server's admin token, or to an approver's JWT")
	}
	client, base, err := f.connect()
	if err != nil {
		return answer, err
	}
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequest(method, base+"/api/"+path, bytes.NewReader(body))
	if err != nil {
		return answer, fmt.Errorf("--admin: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+adminToken())
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return answer, fmt.Errorf("%w; is serve running with this --admin, and if it has TLS, are --admin-ca and --admin-cert right?", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return answer, failureOf(response)
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("the answer is not the admin API's (%w); check --admin", err)
	}
	return answer, nil
}

func failureOf(response *http.Response) error {
	var failure admin.Failure
	if json.NewDecoder(response.Body).Decode(&failure) != nil || failure.Error == "" {
		return fmt.Errorf("HTTP %d, and not from the admin API; check --admin, and whether it needs https://", response.StatusCode)
	}
	switch response.StatusCode {
	case http.StatusForbidden, http.StatusNotFound, http.StatusConflict:
		fmt.Fprintln(os.Stderr, "toolgate:", escaped(failure.Error))
		return errRefused
	default:
		return errors.New(escaped(failure.Error))
	}
}

func post[B, T any](f *adminFlags, path string, body B, show func(T)) error {
	text, err := marshal(body)
	if err != nil {
		return err
	}
	return printItem(f, path, text, show)
}

func printItem[T any](f *adminFlags, path string, body []byte, show func(T)) error {
	item, err := ask[T](f, path, body)
	if err != nil {
		return err
	}
	if f.JSON {
		return printEscapedJSON(item)
	}
	show(item)
	return nil
}

func printList[T any](f *adminFlags, kind string, state decision.State, show func(T)) error {
	all := decision.Page[T]{Items: []T{}}
	for query := (url.Values{"state": {string(state)}}); ; {
		page, err := ask[decision.Page[T]](f, kind+"?"+query.Encode(), nil)
		if err != nil {
			return err
		}
		all.Items = append(all.Items, page.Items...)
		if page.Next == "" {
			break
		}
		query.Set("cursor", page.Next)
	}
	if f.JSON {
		return printEscapedJSON(all)
	}
	if len(all.Items) == 0 {
		fmt.Printf("no %s %s\n", state, kind)
	}
	for i, item := range all.Items {
		if i > 0 {
			fmt.Println()
		}
		show(item)
	}
	return nil
}
