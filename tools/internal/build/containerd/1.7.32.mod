module runtime

go 1.24.0

require github.com/containerd/containerd v1.7.32

replace (
	k8s.io/api => k8s.io/api v0.27.3
	k8s.io/apimachinery => k8s.io/apimachinery v0.27.3
	k8s.io/apiserver => k8s.io/apiserver v0.27.3
	k8s.io/client-go => k8s.io/client-go v0.27.3
	k8s.io/component-base => k8s.io/component-base v0.27.3
	k8s.io/cri-api => k8s.io/cri-api v0.27.3
	k8s.io/kubernetes => k8s.io/kubernetes v1.27.3
)
