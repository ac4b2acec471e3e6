package e2e_test

import (
	"context"
	"fmt"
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
	t      *testing.T
	ctx    context.Context
	screen screen
}

type screen struct {
	name, scheme  string
	width, height int64
}

var (
	phone   = screen{"phone", "dark", 360, 640}
	desktop = screen{"desktop", "light", 1280, 800}
)

type browserStep = chromedp.Action[chromedp.Void]

func startBrowser(t *testing.T) browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(harness.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium does not start as root with one
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, expire := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(expire)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return browser{t, ctx, desktop}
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

// newWindow opens one with cookies of its own. The browser must have loaded a page.
func (b browser) newWindow(t *testing.T, s screen) browser {
	t.Helper()
	ctx, closeWindow := chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext())
	t.Cleanup(closeWindow)
	ctx, expire := context.WithTimeout(ctx, 2*time.Minute)
	t.Cleanup(expire)
	window := browser{t, ctx, s}
	window.emulate(s)
	return window
}

func (b browser) emulate(s screen) {
	b.t.Helper()
	inBrowser(b, chromedp.EmulateViewport(s.width, s.height))
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}},
	}); err != nil {
		b.t.Fatal(err)
	}
}

// do takes steps that stay on the page.
func (b browser) do(steps ...browserStep) {
	b.t.Helper()
	for _, step := range steps {
		inBrowser(b, step)
	}
}

func (b browser) text(selector string) string {
	b.t.Helper()
	return inBrowser(b, chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector)))
}

// awaits waits for an element to show a text, through a reload too.
func (b browser) awaits(selector, part string) {
	b.t.Helper()
	script := fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector)
	for end := time.Now().Add(40 * time.Second); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
		if err == nil && strings.Contains(text, part) {
			return
		}
	}
	b.t.Fatalf("no %q in %s, which has %q, on the page:\n%.3000s", part, selector, b.text(selector), b.text("body"))
}

func (b browser) has(count int, selector string) {
	b.t.Helper()
	if got := inBrowser(b, chromedp.Evaluate[int](fmt.Sprintf(`document.querySelectorAll(%q).length`, selector))); got != count {
		b.t.Fatalf("%d of %s, want %d", got, selector, count)
	}
}

func (b browser) holds(selector, want string) {
	b.t.Helper()
	if got := inBrowser(b, chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q).value`, selector))); got != want {
		b.t.Fatalf("%s holds %q, want %q", selector, got, want)
	}
}

// hasInView checks that the middle of an element is on the screen, with nothing over it.
func (b browser) hasInView(selector string) {
	b.t.Helper()
	script := fmt.Sprintf(`(e => { const r = e.getBoundingClientRect(); return e.contains(document.elementFromPoint(r.x + r.width/2, r.y + r.height/2)) })(document.querySelector(%q))`, selector)
	if !inBrowser(b, chromedp.Evaluate[bool](script)) {
		b.t.Errorf("%s is out of view", selector)
	}
}

// fits checks the page on a desktop and on a dark phone.
func (b browser) fits(name string) {
	b.t.Helper()
	for _, s := range []screen{phone, desktop} {
		b.screen = s
		b.emulate(s)
		b.fitsScreen(name)
	}
}

// fitsScreen checks that the page does not scroll sideways, and saves its
// picture if $TOOLGATE_SCREENSHOTS names a folder.
func (b browser) fitsScreen(name string) {
	b.t.Helper()
	if width := inBrowser(b, chromedp.Evaluate[int64]("document.documentElement.scrollWidth")); width > b.screen.width {
		b.t.Errorf("%s is %d pixels wide on a %s", name, width, b.screen.name)
	}
	if dir := os.Getenv("TOOLGATE_SCREENSHOTS"); dir != "" {
		if err := os.WriteFile(filepath.Join(dir, name+"-"+b.screen.name+".png"), inBrowser(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
			b.t.Fatal(err)
		}
	}
}
