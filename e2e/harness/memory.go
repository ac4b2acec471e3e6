package harness

import (
	"fmt"
	"os"
	"strings"
)

// PeakMemory is the most that the running process has had resident, in bytes. It needs Linux.
func (p *Process) PeakMemory() int {
	p.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		p.t.Skip("this system does not show a process's peak memory")
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	_, err = fmt.Sscan(rest, &kib)
	must(p.t, err)
	return kib << 10
}
