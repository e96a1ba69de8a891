package node

import (
	"maps"
	"path/filepath"
	"strconv"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubequilt/kubequilt/e2e_node/workload"
)

// MainContainer is the name of the container that every pod has.
const MainContainer = "main"

// PodOption changes a pod from the default: one container, which asks for
// nothing, runs until it is told otherwise, and is always restarted.
type PodOption interface{ apply(*v1.Pod) }

// Tweak is a PodOption that may change anything.
type Tweak func(*v1.Pod)

func (t Tweak) apply(pod *v1.Pod) { t(pod) }

// Resources are a container's requests and limits. As a PodOption they are the
// main container's.
type Resources v1.ResourceList

func (r Resources) apply(pod *v1.Pod) {
	maps.Copy(pod.Spec.Containers[0].Resources.Limits, r)
}

// Devices asks for devices of a resource.
func Devices(name string, count int) Resources {
	return Resources{v1.ResourceName(name): *resource.NewQuantity(int64(count), resource.DecimalSI)}
}

// Guaranteed asks for CPU and memory. A pod all of whose containers do is Guaranteed.
func Guaranteed(cpu, memory string) Resources {
	return Resources{v1.ResourceCPU: resource.MustParse(cpu), v1.ResourceMemory: resource.MustParse(memory)}
}

// ExclusiveCPUs asks for whole CPUs in the way that makes the static policy assign exclusive ones.
func ExclusiveCPUs(count int) Resources { return Guaranteed(strconv.Itoa(count), "128Mi") }

// InitContainer adds an init container, which finishes at once.
func InitContainer(name string, resources ...Resources) PodOption {
	return Tweak(func(pod *v1.Pod) {
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, newContainer(pod, name, workload.Finish, resources))
	})
}

// ExtraContainer adds a container beside the main one.
func ExtraContainer(name string, resources ...Resources) PodOption {
	return Tweak(func(pod *v1.Pod) {
		pod.Spec.Containers = append(pod.Spec.Containers, newContainer(pod, name, workload.Serve, resources))
	})
}

// Sidecar adds an init container that runs beside the main one, which kubelets do from 1.29.
func Sidecar(name string, resources ...Resources) PodOption {
	return Tweak(func(pod *v1.Pod) {
		sidecar := newContainer(pod, name, workload.Serve, resources)
		sidecar.RestartPolicy = new(v1.ContainerRestartPolicyAlways)
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, sidecar)
	})
}

// Critical makes the pod one for which the kubelet preempts others.
func Critical() PodOption {
	return Tweak(func(pod *v1.Pod) { pod.Spec.PriorityClassName = "system-node-critical" })
}

// SecretVolume mounts a secret in the main container.
func SecretVolume(name string) PodOption {
	return Tweak(func(pod *v1.Pod) {
		source := v1.VolumeSource{Secret: &v1.SecretVolumeSource{SecretName: name}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, v1.Volume{Name: name, VolumeSource: source})
		main := &pod.Spec.Containers[0]
		main.VolumeMounts = append(main.VolumeMounts, v1.VolumeMount{Name: name, MountPath: "/" + name})
	})
}

func newPod(name string, options []PodOption) *v1.Pod {
	pod := &v1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: Namespace},
		Spec: v1.PodSpec{
			NodeName: Name, HostNetwork: true, DNSPolicy: v1.DNSDefault, EnableServiceLinks: new(false),
			// The kubelet must not kill a container while a spec is holding back its exit.
			TerminationGracePeriodSeconds: new(int64(600)),
		},
	}
	ExtraContainer(MainContainer).apply(pod)
	for _, option := range options {
		option.apply(pod)
	}
	return pod
}

// newContainer also gives the pod the volume of the container's control directory.
func newContainer(pod *v1.Pod, name, mode string, resources []Resources) v1.Container {
	pod.Spec.Volumes = append(pod.Spec.Volumes, v1.Volume{Name: name, VolumeSource: v1.VolumeSource{
		HostPath: &v1.HostPathVolumeSource{Path: filepath.Join(controlDir, pod.Name, name), Type: new(v1.HostPathDirectoryOrCreate)},
	}})
	limits := v1.ResourceList{}
	for _, r := range resources {
		maps.Copy(limits, r)
	}
	return v1.Container{
		Name: name, Image: Image, ImagePullPolicy: v1.PullNever, Args: []string{mode, Scaled(PollPeriod).String()},
		Resources:    v1.ResourceRequirements{Limits: limits}, // requests default to them
		VolumeMounts: []v1.VolumeMount{{Name: name, MountPath: workload.Dir}},
	}
}
