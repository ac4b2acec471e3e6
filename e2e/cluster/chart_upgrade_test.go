package cluster_test

import (
	"testing"

	"toolgate.example/toolgate/e2e/cluster"
	"toolgate.example/toolgate/e2e/harness"
)

func chartScale(t *testing.T, c *cluster.Cluster, replicas string) {
	t.Helper()
	c.Kubectl(t, "scale", "deployment/toolgate", "--namespace=toolgate", "--replicas="+replicas)
}

func chartWantReplicas(t *testing.T, c *cluster.Cluster, want int64) {
	t.Helper()
	if got := c.Get(t, "toolgate", "deployment", "toolgate").Get("spec.replicas").Int(); got != want {
		t.Fatalf("the Deployment has %d replicas, want %d", got, want)
	}
}

func chartWantFailure(t *testing.T, command harness.Command, mentions ...string) {
	t.Helper()
	process := command.Start(t)
	if process.Wait() == 0 {
		t.Fatalf("%q succeeds", command.Args)
	}
	harness.WantMentions(t, process.Stderr(), mentions...)
}

func TestChartUpgrades(t *testing.T) {
	c := cluster.Start(t)
	pack := cluster.PackSetting(t, chartPack)
	install := func(t *testing.T, files cluster.Files, settings ...string) {
		c.Upgrade(t, files, append(settings, pack)...).Run(t, 0)
		t.Cleanup(func() { c.Helm(t, "uninstall", "toolgate", "--namespace=toolgate") })
	}

	t.Run("the released chart fails after kubectl scale, and this one takes over", func(t *testing.T) {
		install(t, cluster.Released)
		chartScale(t, c, "5")
		chartWantFailure(t, c.Upgrade(t, cluster.Released, pack), "conflict", ".spec.replicas")
		c.Upgrade(t, cluster.Current, "--reuse-values").Run(t, 0)
		chartWantReplicas(t, c, 5)
		if user := c.Get(t, "toolgate", "deployment", "toolgate").Get("spec.template.spec.securityContext.runAsUser"); user.Int() != 65532 {
			t.Errorf("with the released chart's values, the user is %q", user)
		}
	})
	t.Run("kubectl scale holds until the value changes", func(t *testing.T) {
		install(t, cluster.Current, "replicas=1")
		c.Upgrade(t, cluster.Current, pack, "replicas=3").Run(t, 0)
		chartWantReplicas(t, c, 3)
		chartScale(t, c, "5")
		harness.WantMentions(t, c.Upgrade(t, cluster.Current, "--reuse-values", "maxBody=8MiB").Run(t, 0), "scaled to 5")
		chartWantReplicas(t, c, 5)
		chartScale(t, c, "0")
		for range 2 {
			c.Upgrade(t, cluster.Current, "--reuse-values").Run(t, 0)
			chartWantReplicas(t, c, 0)
		}

		chartScale(t, c, "6")
		chartWantFailure(t, c.Upgrade(t, cluster.Current, pack, "replicas=4"), ".spec.replicas")
		c.Upgrade(t, cluster.Current, pack, "replicas=4", "--force-conflicts").Run(t, 0)
		chartWantReplicas(t, c, 4)
	})
	t.Run("an autoscaler keeps its count", func(t *testing.T) {
		install(t, cluster.Current, "replicas=3")
		c.Upgrade(t, cluster.Current, pack, "autoscaling.enabled=true").Run(t, 0)
		chartWantReplicas(t, c, 3)
		chartScale(t, c, "7")
		c.Upgrade(t, cluster.Current, "--reuse-values").Run(t, 0)
		chartWantReplicas(t, c, 7)
	})
	t.Run("a file store is not left scaled up", func(t *testing.T) {
		install(t, cluster.Current, "store.kind=file,replicas=1")
		chartScale(t, c, "2")
		chartWantFailure(t, c.Upgrade(t, cluster.Current, "--reuse-values"), "kubectl scale --replicas=1")
	})
}
