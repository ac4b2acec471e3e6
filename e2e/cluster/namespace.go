// Package cluster runs the chart and the shipped manifests under a real API
// server and real control planes, with no container engine. There is no kubelet:
// the tests write Pods and EndpointSlices, and a pod is a process on an address
// of its own. `make cluster-test` runs the tests, which are skipped otherwise.
//
// The tests run in turn, in network, mount and PID namespaces that they share.
// So no packet leaves, ports can be fixed, and no process outlives them.
package cluster

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	wantedVariable = "TOOLGATE_CLUSTER"
	insideVariable = "TOOLGATE_CLUSTER_INSIDE"
)

// isolated is set once Main has seen that the namespaces are the tests' own.
var isolated bool

// Main runs the package's tests inside new namespaces. Call it from TestMain.
func Main(m *testing.M) error {
	if os.Getenv(wantedVariable) == "" {
		return harness.Main(m)
	}
	if os.Getenv(insideVariable) == "" {
		return enterNamespaces()
	}
	if err := checkIsolation(); err != nil {
		return err
	}
	if err := run("ip", "link", "set", "lo", "up"); err != nil {
		return err
	}
	isolated = true
	return harness.Main(m)
}

// enterNamespaces replaces this process with the same tests under unshare. They
// are process 1 there, so the kernel ends whatever they leave, however they die.
func enterNamespaces() error {
	for program, source := range map[string]string{"unshare": "util-linux", "mount": "util-linux", "ip": "iproute2"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("the cluster tests need Linux and %s, from %s: %w", program, source, err)
		}
	}
	unshare := []string{"unshare", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"}
	if os.Geteuid() != 0 {
		// Not as the namespace's root, as which PostgreSQL does not start.
		unshare = append(unshare, "--map-current-user", "--keep-caps")
	}
	if err := run(append(unshare, "ip", "link", "set", "lo", "up")...); err != nil {
		return fmt.Errorf("the cluster tests cannot make their namespaces. Run them as root, or allow user namespaces "+
			"(the sysctls user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns): %w", err)
	}
	path, err := exec.LookPath("unshare")
	if err != nil {
		return err
	}
	// A proxy's address cannot be reached from inside, and neither can Go's.
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return strings.HasSuffix(name, "_PROXY") || name == "GOPROXY"
	})
	environment = append(environment, insideVariable+"=1", "GOPROXY=off")
	return syscall.Exec(path, slices.Concat(unshare, os.Args), environment) //nolint:gosec // These same tests.
}

// checkIsolation keeps a stray variable from starting an API server on the host's network.
func checkIsolation() error {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return err
	}
	if os.Getpid() != 1 || len(addresses) > 0 {
		return errors.New(insideVariable + " is set outside the tests' own namespaces: unset it")
	}
	return nil
}

func run(args ...string) error {
	output, err := exec.Command(args[0], args[1:]...).CombinedOutput() //nolint:gosec // The test chooses the program.
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return nil
}

func requireIsolation(t testing.TB) {
	t.Helper()
	if !isolated {
		t.Skip("`make cluster-test` runs this")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
