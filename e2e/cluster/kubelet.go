package cluster

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"toolgate.example/toolgate/e2e/harness"
)

// variables returns a container's environment. The last of a name counts.
func (c *Cluster) variables(t testing.TB, namespace string, container corev1.Container) []string {
	t.Helper()
	var variables []string
	for _, source := range container.EnvFrom {
		var data map[string]string
		if source.SecretRef != nil {
			data = c.secret(t, namespace, source.SecretRef.Name)
		} else {
			data = c.configMap(t, namespace, source.ConfigMapRef.Name, source.ConfigMapRef.Optional)
		}
		for name, value := range data {
			variables = append(variables, source.Prefix+name+"="+value)
		}
	}
	for _, variable := range container.Env {
		value := variable.Value
		if variable.ValueFrom != nil {
			reference := variable.ValueFrom.SecretKeyRef
			value = c.secret(t, namespace, reference.Name)[reference.Key]
		}
		variables = append(variables, variable.Name+"="+value)
	}
	return variables
}

// SyncVolumes brings a pod's files up to date with its ConfigMaps and Secrets.
func (c *Cluster) SyncVolumes(t testing.TB, r *Replica) {
	t.Helper()
	volumes := map[string]corev1.Volume{}
	for _, volume := range r.pod.Spec.Volumes {
		volumes[volume.Name] = volume
	}
	for _, mount := range r.pod.Spec.Containers[0].VolumeMounts {
		dir := filepath.Join(r.root, mount.MountPath)
		must(t, os.MkdirAll(dir, 0o700))
		if sources := projections(volumes[mount.Name]); sources != nil {
			publish(t, dir, c.projectedFiles(t, r.pod.Namespace, sources))
		}
	}
}

// projections is nil for a volume that starts empty.
func projections(volume corev1.Volume) []corev1.VolumeProjection {
	switch {
	case volume.Projected != nil:
		return volume.Projected.Sources
	case volume.ConfigMap != nil:
		source := volume.ConfigMap
		return []corev1.VolumeProjection{{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: source.LocalObjectReference, Items: source.Items, Optional: source.Optional,
		}}}
	case volume.Secret != nil:
		return []corev1.VolumeProjection{{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: volume.Secret.SecretName}, Items: volume.Secret.Items,
		}}}
	}
	return nil
}

func (c *Cluster) projectedFiles(t testing.TB, namespace string, sources []corev1.VolumeProjection) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, source := range sources {
		if source.Secret != nil {
			maps.Copy(files, chosen(c.secret(t, namespace, source.Secret.Name), source.Secret.Items))
			continue
		}
		maps.Copy(files, chosen(c.configMap(t, namespace, source.ConfigMap.Name, source.ConfigMap.Optional), source.ConfigMap.Items))
	}
	return files
}

func chosen(data map[string]string, items []corev1.KeyToPath) map[string]string {
	if len(items) == 0 {
		return data
	}
	files := map[string]string{}
	for _, item := range items {
		if text, ok := data[item.Key]; ok {
			files[item.Path] = text
		}
	}
	return files
}

// publish lays files out as the kubelet does: as links through ..data, which it swaps in one step.
func publish(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	swap := filepath.Join(dir, "..data_tmp")
	must(t, os.Symlink(harness.WriteFiles(t, files), swap))
	must(t, os.Rename(swap, filepath.Join(dir, "..data")))
	for name := range files {
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)); !os.IsExist(err) {
			must(t, err)
		}
	}
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, err := os.Stat(path); os.IsNotExist(err) {
			must(t, os.Remove(path))
		}
	}
}

func (c *Cluster) configMap(t testing.TB, namespace, name string, optional *bool) map[string]string {
	t.Helper()
	isOptional := optional != nil && *optional
	if isOptional && !c.Get(t, namespace, "configmap", name, "--ignore-not-found").Exists() {
		return nil
	}
	return read[corev1.ConfigMap](t, c, namespace, "configmap", name).Data
}

func (c *Cluster) secret(t testing.TB, namespace, name string) map[string]string {
	t.Helper()
	data := map[string]string{}
	for key, value := range read[corev1.Secret](t, c, namespace, "secret", name).Data {
		data[key] = string(value)
	}
	return data
}
