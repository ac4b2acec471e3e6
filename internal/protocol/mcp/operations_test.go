package mcp

import "testing"

func TestASpanNamesAResourceWithoutContentOrKeys(t *testing.T) {
	for uri, want := range map[string]string{
		"file:///docs/report.pdf":           "file:///docs/report.pdf",
		"postgres://me:hush@db/orders?hush": "postgres://…@db/orders?…",
		"HTTPS://a.test/s/hush":             "HTTPS://a.test/…",
		"data:text/plain,hush":              "data:",
	} {
		if got := resourceName(uri); got != want {
			t.Errorf("%s is named %q, want %q", uri, got, want)
		}
	}
}
