package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Pod is one that a test writes in a kubelet's place.
type Pod struct {
	Namespace, Name     string
	Labels, Annotations map[string]string
	ServiceAccount      string           // "default" if empty
	Ports               map[string]int32 // by name, for a Service whose targetPort is a name
	IP                  string           // a new address if empty
}

// AddPod writes a ready Pod, and an EndpointSlice for each Service that selects
// it by now. It returns the Pod's IP address, on which the test starts a server.
func (c *Cluster) AddPod(t testing.TB, pod Pod) string {
	t.Helper()
	container := corev1.Container{Name: "main", Image: "none"}
	for name, port := range pod.Ports {
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: name, ContainerPort: port})
	}
	if pod.IP == "" {
		pod.IP = NewAddress(t)
	}
	c.addPod(t, pod.IP, corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels, Annotations: pod.Annotations},
		Spec:       corev1.PodSpec{ServiceAccountName: cmp.Or(pod.ServiceAccount, "default"), Containers: []corev1.Container{container}},
	})
	return pod.IP
}

const readyStatus = `{"status": {"phase": "Running", "podIP": %[1]q, "podIPs": [{"ip": %[1]q}], "conditions": [{"type": "Ready", "status": "True"}]}}`

func (c *Cluster) addPod(t testing.TB, ip string, template corev1.PodTemplateSpec) {
	t.Helper()
	pod := corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	c.Apply(t, encode(t, pod))
	c.Kubectl(t, "patch", "pod", pod.Name, "--namespace", pod.Namespace, "--subresource=status", "--type=merge", "--patch", fmt.Sprintf(readyStatus, ip))
	for _, service := range read[corev1.ServiceList](t, c, pod.Namespace, "services").Items {
		selector := service.Spec.Selector
		if len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(pod.Labels)) {
			c.Apply(t, encode(t, endpointSlice(service, pod, ip)))
		}
	}
}

func endpointSlice(service corev1.Service, pod corev1.Pod, ip string) discoveryv1.EndpointSlice {
	slice := discoveryv1.EndpointSlice{
		TypeMeta: metav1.TypeMeta{APIVersion: "discovery.k8s.io/v1", Kind: "EndpointSlice"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: service.Name + "-" + pod.Name,
			Labels: map[string]string{discoveryv1.LabelServiceName: service.Name},
		},
		AddressType: discoveryv1.AddressTypeIPv4,
		Endpoints: []discoveryv1.Endpoint{{
			Addresses:  []string{ip},
			Conditions: discoveryv1.EndpointConditions{Ready: new(true), Serving: new(true), Terminating: new(false)},
			TargetRef:  &corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name},
		}},
	}
	for _, port := range service.Spec.Ports {
		if number := portNumber(pod.Spec, port.TargetPort); number != 0 {
			slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &number, AppProtocol: port.AppProtocol})
		}
	}
	return slice
}

// portNumber is 0 for a name that the pod does not have.
func portNumber(pod corev1.PodSpec, target intstr.IntOrString) int32 {
	if target.Type == intstr.Int {
		return target.IntVal
	}
	for _, port := range pod.Containers[0].Ports {
		if port.Name == target.StrVal {
			return port.ContainerPort
		}
	}
	return 0
}

func read[Object any](t testing.TB, c *Cluster, namespace string, what ...string) Object {
	t.Helper()
	var object Object
	must(t, json.Unmarshal([]byte(c.Get(t, namespace, what...).Raw), &object))
	return object
}

func encode[Object any](t testing.TB, object Object) string {
	t.Helper()
	text, err := json.Marshal(object)
	must(t, err)
	return string(text)
}
