//go:build unix

package policy_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"toolgate.example/toolgate/internal/testutil/valkeytest"
	"toolgate.example/toolgate/policy"
)

func expectAnswer(t *testing.T, d policy.Decision, want string) {
	t.Helper()
	if got := answerOf(d); got != want {
		t.Fatalf("got %s, want %s; findings: %+v", got, want, d.Findings)
	}
}

func awaitAnswer(t *testing.T, app application, tool, key, want string) {
	t.Helper()
	d := app.ask(tool, key)
	for deadline := time.Now().Add(30 * time.Second); answerOf(d) != want && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		d = app.ask(tool, key)
	}
	expectAnswer(t, d, want)
}

// expectOutage also shows that the calls refused meanwhile took no key.
func expectOutage(t *testing.T, app application, mend func()) {
	t.Helper()
	for _, tool := range []string{"keyed", "approved", "metered"} {
		expectAnswer(t, app.ask(tool, "during"), "store_unavailable")
	}
	expectAnswer(t, app.ask("stateless", "during"), "allow")
	expectAnswer(t, post(app.Engine, offer("keyed")), "allow")
	mend()
	awaitAnswer(t, app, "keyed", "during", "allow")
	expectAnswer(t, app.ask("approved", "during"), "approval_required")
}

// expectOutageMidCall also has a result arrive while the store is out.
func expectOutageMidCall(t *testing.T, app application, damage, mend func()) {
	t.Helper()
	running := app.ask("keyed", "before")
	expectAnswer(t, running, "allow")
	damage()
	expectAnswer(t, app.succeed(running.ID), "store_unavailable")
	expectOutage(t, app, mend)
	awaitAnswer(t, app, "keyed", "before", "replay")
}

func TestAStoreThatIsOutStopsOnlyCallsThatKeepState(t *testing.T) {
	silenceLog(t)
	for name, test := range map[string]func(*testing.T){
		"a locked file": func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "state.db")
			restoreFile(t, path)
			earlierRelease, err := bolt.Open(path, 0o600, nil)
			check(t, err)
			expectOutage(t, applicationOn(t, path), func() { check(t, earlierRelease.Close()) })
		},
		"Valkey is down at the start": func(t *testing.T) {
			server := valkeytest.Start(t)
			server.Stop()
			expectOutage(t, applicationOn(t, server.URL), func() { server.Restart() })
		},
		"Valkey dies": func(t *testing.T) {
			server := valkeytest.Start(t)
			expectOutageMidCall(t, applicationOn(t, server.URL), server.Kill, func() { server.Restart() })
		},
		"Valkey is full": func(t *testing.T) {
			server := valkeytest.Start(t)
			expectOutageMidCall(t, applicationOn(t, server.URL), func() { server.Restart("--maxmemory", "1") }, func() { server.Restart() })
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// A limit on the size of files stands in for a full disk. It binds a whole process, so that is a child.
func TestAFullDiskStopsOnlyCallsThatKeepState(t *testing.T) {
	if os.Getenv(childVariable) == "" {
		if output, err := childProcess(t, t.Name(), "full").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	limitTo := func(limit syscall.Rlimit) func() {
		return func() {
			if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
				t.Fatal(err)
			}
		}
	}
	fill := limitTo(syscall.Rlimit{Cur: 6000, Max: usual.Max})
	free := limitTo(usual)
	expectOutageMidCall(t, applicationOn(t, filepath.Join(t.TempDir(), "state.db")), fill, free)

	fill() // and now there is room for only a part of a new file
	expectOutage(t, applicationOn(t, filepath.Join(t.TempDir(), "state.db")), free)
}
