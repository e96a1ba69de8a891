// Package checkpoint writes the device checkpoint as kubelets before 1.20 did.
//
// The checksum covers the names of the package, of checkpointData, of
// PodDevicesEntry and of their fields, so none of them may change.
package checkpoint

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"

	"k8s.io/utils/dump"
)

// PodDevicesEntry says which devices of a resource a container holds.
type PodDevicesEntry struct {
	PodUID        string
	ContainerName string
	ResourceName  string
	DeviceIDs     []string
	AllocResp     []byte
}

type checkpointData struct {
	PodDeviceEntries  []PodDevicesEntry
	RegisteredDevices map[string][]string
}

// ToV1 rewrites the checkpoint of a kubelet from 1.20 on in the older format,
// which has no NUMA nodes.
func ToV1(v2 []byte) ([]byte, error) {
	var current struct {
		Data struct {
			PodDeviceEntries []struct {
				PodDevicesEntry
				DeviceIDs map[int64][]string
			}
			RegisteredDevices map[string][]string
		}
	}
	if err := json.Unmarshal(v2, &current); err != nil {
		return nil, fmt.Errorf("reading the device checkpoint: %w", err)
	}
	data := checkpointData{RegisteredDevices: current.Data.RegisteredDevices}
	for _, entry := range current.Data.PodDeviceEntries {
		old := entry.PodDevicesEntry
		for _, numaNode := range slices.Sorted(maps.Keys(entry.DeviceIDs)) {
			for _, id := range entry.DeviceIDs[numaNode] {
				if !slices.Contains(old.DeviceIDs, id) { // a device is listed under each of its nodes
					old.DeviceIDs = append(old.DeviceIDs, id)
				}
			}
		}
		data.PodDeviceEntries = append(data.PodDeviceEntries, old)
	}
	hash := fnv.New32a()
	if _, err := hash.Write([]byte(dump.ForHash(data))); err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Data     checkpointData
		Checksum uint32
	}{data, hash.Sum32()})
}
