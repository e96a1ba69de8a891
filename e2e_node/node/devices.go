package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	v1 "k8s.io/api/core/v1"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"
	"k8s.io/kubelet/pkg/apis/podresources/v1alpha1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
)

const podResourcesSocket = KubeletDir + "/pod-resources/kubelet.sock"

// NewPlugin returns a device plugin that is not started yet, and ends with the spec.
func (n *Node) NewPlugin(resource string, devices []deviceplugin.Device) *deviceplugin.Plugin {
	plugin := deviceplugin.New(DevicePluginDir, resource, devices)
	n.plugins = append(n.plugins, plugin)
	return plugin
}

// StartPlugin starts a device plugin and waits until the node offers its devices.
func (n *Node) StartPlugin(resource string, devices []deviceplugin.Device) *deviceplugin.Plugin {
	plugin := n.NewPlugin(resource, devices)
	plugin.Start()
	n.AwaitPlugin(plugin)
	return plugin
}

// AwaitPlugin waits until the plugin is registered and the node offers just its
// healthy devices.
func (n *Node) AwaitPlugin(plugin *deviceplugin.Plugin) {
	n.Await("the devices of "+plugin.Resource(), func() error {
		if !plugin.Registered() {
			return errors.New("the plugin is not registered")
		}
		healthy := slices.DeleteFunc(plugin.Devices(), func(d deviceplugin.Device) bool { return d.Unhealthy })
		if offered := n.Allocatable(plugin.Resource()); offered != len(healthy) {
			return fmt.Errorf("the node offers %d, not %d", offered, len(healthy))
		}
		return nil
	})
}

// Allocatable returns how much of a resource the Node object offers.
func (n *Node) Allocatable(resource string) int {
	quantity := n.Status().Allocatable[v1.ResourceName(resource)]
	return int(quantity.Value())
}

// PodResources calls List of the pod-resources API. Before 1.20, whose API is
// v1alpha1, the answer has devices only, without their topology.
func (n *Node) PodResources() []*podresources.PodResources {
	method := podresources.PodResourcesLister_List_FullMethodName
	if n.installed.minor < 20 {
		// On the wire, v1alpha1 is a subset of v1.
		method = v1alpha1.PodResourcesLister_List_FullMethodName
	}
	var response podresources.ListPodResourcesResponse
	n.callPodResources(method, &podresources.ListPodResourcesRequest{}, &response)
	return response.PodResources
}

// ListsNoPods reports whether List of the pod-resources API answers in time, and
// with no pod. An error is no such answer. Kubelets serve that API from 1.20.
func (n *Node) ListsNoPods(within time.Duration) bool {
	response, err := callGRPC(n, podResourcesSocket, func(ctx context.Context, conn *grpc.ClientConn) (*podresources.ListPodResourcesResponse, error) {
		ctx, cancel := context.WithTimeout(ctx, Scaled(within))
		defer cancel()
		return podresources.NewPodResourcesListerClient(conn).List(ctx, &podresources.ListPodResourcesRequest{})
	})
	return err == nil && len(response.GetPodResources()) == 0
}

// AllocatableResources calls GetAllocatableResources of the pod-resources API,
// which kubelets serve from 1.23.
func (n *Node) AllocatableResources() *podresources.AllocatableResourcesResponse {
	var response podresources.AllocatableResourcesResponse
	n.callPodResources(podresources.PodResourcesLister_GetAllocatableResources_FullMethodName,
		&podresources.AllocatableResourcesRequest{}, &response)
	return &response
}

func (n *Node) callPodResources(method string, request, response any) {
	if _, err := callGRPC(n, podResourcesSocket, func(ctx context.Context, conn *grpc.ClientConn) (any, error) {
		err := conn.Invoke(ctx, method, request, response)
		if err != nil && strings.HasSuffix(err.Error(), "has not seen its pods yet") {
			return nil, nil // where stock lists no pods, the fix pod-resources-startup says this
		}
		return nil, err
	}); err != nil {
		n.fail(errors.Join(n.KubeletCrash(), fmt.Errorf("%s: %w", method, err)))
	}
}

// ListedDevices returns the sorted IDs of a resource that the pod-resources API
// shows for the pod.
func (p *Pod) ListedDevices(resource string) []string {
	var ids []string
	for _, pod := range p.node.PodResources() {
		if pod.Name != p.Name {
			continue
		}
		for _, container := range pod.Containers {
			for _, devices := range container.Devices {
				if devices.ResourceName == resource {
					ids = append(ids, devices.DeviceIds...)
				}
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids) // a device is listed once for each of its NUMA nodes
}
