package e2e_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestOneTeamsTypoStopsNoOtherTeam(t *testing.T) {
	t.Parallel()
	other := func(version string) string {
		return "pack: {version: '" + version + "'}\nmatch: {paths: [/other]}\n" + declaring("x")
	}
	r := startReloading(t, harness.WriteFiles(t, map[string]string{"ours.yaml": declaring("old"), "other.yaml": other("1")}))
	metrics := func() string { return r.send(request{Method: http.MethodGet, Path: "/metrics"}) }

	r.put("other.yaml", "polcy: {}")
	r.Says("other.yaml, and other@1 (sha256:", 1)
	r.put("ours.yaml", declaring("new"))
	r.Says("toolgate: reloaded ours (", 1)
	r.answers("old", "undeclared_tool")
	r.counts(1, 1, 1)
	harness.WantMentions(t, metrics(), `toolgate_pack_file_broken{file="`+filepath.Join(r.dir, "other.yaml")+`",pack="other@1"} 1`)
	if reply := (harness.Client{Address: r.Address("http")}).Send(t, request{Method: http.MethodGet, Path: "/readyz"}); reply.Status != http.StatusOK {
		t.Errorf("readiness is %d", reply.Status)
	}

	r.put("other.yaml", other("2"))
	r.Says("every file loads again", 1)
	r.counts(2, 1, 0)
	if strings.Contains(metrics(), "toolgate_pack_file_broken{") {
		t.Error("a mended file still shows as broken")
	}

	wantNoErrors(t, os.Mkdir(filepath.Join(r.dir, "team"), 0o700))
	r.put("team/pack.yaml", declaring("x"))
	r.Says("this pack is in a subfolder", 1)
}
