package e2e_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"toolgate.example/toolgate/e2e/harness"
)

// A browser is one tab of headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

type browserStep = chromedp.Action[chromedp.Void]

func startBrowser(t *testing.T) browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(harness.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium does not start as root with one
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, expire := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(expire)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return browser{t, ctx}
}

func inBrowser[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// load takes steps that end in a new page, and waits for it.
func (b browser) load(steps ...browserStep) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func press(selector string) browserStep { return chromedp.Click(chromedp.CSS(selector)) }

func typeIn(selector, text string) browserStep {
	return chromedp.SendKeys(chromedp.CSS(selector), text)
}

func (b browser) shows(parts ...string) {
	b.t.Helper()
	text := inBrowser(b, chromedp.Evaluate[string]("document.body.innerText"))
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.t.Fatalf("no %q on the page:\n%s", part, text)
		}
	}
}

// fits checks the page on a desktop and on a dark phone, and saves both
// pictures if $TOOLGATE_SCREENSHOTS names a folder.
func (b browser) fits(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		name, scheme string
		width        int64
	}{{"phone", "dark", 360}, {"desktop", "light", 1000}} {
		inBrowser(b, chromedp.EmulateViewport(screen.width, 600))
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		}); err != nil {
			b.t.Fatal(err)
		}
		if width := inBrowser(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")); width > screen.width {
			b.t.Errorf("%s is %d pixels wide on a %s", name, width, screen.name)
		}
		if dir := os.Getenv("TOOLGATE_SCREENSHOTS"); dir != "" {
			if err := os.WriteFile(filepath.Join(dir, name+"-"+screen.name+".png"), inBrowser(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}
