package soak

import "slices"

const (
	maxPods = 6
	// maxCrashes of one pod keeps the kubelet's back-off short.
	maxCrashes = 2
)

// model is what the steps so far imply, whatever the node did. Its zero value is
// a node with everything up and no pod.
type model struct {
	kubeletDown, runtimeDown bool
	pluginAway, sick         bool
	// doubt means that the kubelet may not know of every device as healthy.
	doubt bool
	// busy means that the runtime may be starting or stopping a container.
	busy bool

	pods []modelPod
	// leaving were deleted gracefully. A scheduler counts them until they are gone.
	leaving []shape
}

type modelPod struct {
	name    string
	shape   shape
	settled bool // it has had the time to start
	crashes int
}

func (m *model) up() bool { return !m.kubeletDown && !m.runtimeDown }

func (m *model) devicesWell() bool { return !m.pluginAway && !m.sick }

func (m *model) find(name string) int {
	return slices.IndexFunc(m.pods, func(p modelPod) bool { return p.name == name })
}

// fits reports whether a scheduler would send such a pod to the healthy node.
func (m *model) fits(s shape) bool {
	devices, cpus := s.devices(), s.cpus
	for _, pod := range m.pods {
		devices, cpus = devices+pod.shape.devices(), cpus+pod.shape.cpus
	}
	for _, other := range m.leaving {
		devices, cpus = devices+other.devices(), cpus+other.cpus
	}
	return len(m.pods) < maxPods && devices <= deviceCount && cpus <= exclusiveCPUs
}

// allows reports whether the step's action can be taken now.
func (m *model) allows(s step) bool {
	i := m.find(s.pod)
	switch s.kind {
	case createPod:
		return i < 0 && m.fits(s.shape)
	case deletePod, forceDeletePod:
		return i >= 0
	case crashContainer:
		return i >= 0 && m.pods[i].settled && m.pods[i].crashes < maxCrashes
	case killKubelet:
		return !m.kubeletDown
	case startKubelet:
		return m.kubeletDown && !m.runtimeDown
	case restartKubelet, rest:
		return m.up()
	case startEarly, startRuntime:
		return m.runtimeDown
	case stopRuntime:
		// containerd can lose a container that it is starting, which is no fault of the kubelet.
		return !m.runtimeDown && !m.busy
	case killPlugin:
		return !m.pluginAway
	case startPlugin:
		return m.pluginAway
	case sickenDevices:
		return !m.sick
	case healDevices:
		return m.sick
	case reboot, delayPlugin:
		return true
	}
	return false
}

// act takes the step's action.
func (m *model) act(s step) {
	switch i := m.find(s.pod); s.kind {
	case createPod:
		m.pods = append(m.pods, modelPod{name: s.pod, shape: s.shape})
	case deletePod:
		m.leaving = append(m.leaving, m.pods[i].shape)
		fallthrough
	case forceDeletePod:
		m.pods = slices.Delete(m.pods, i, i+1)
	case crashContainer:
		m.pods[i].crashes++
	case killKubelet:
		m.kubeletDown, m.doubt = true, true
	case startKubelet, restartKubelet, startEarly, reboot:
		m.kubeletDown, m.runtimeDown, m.doubt = false, false, true
		m.pluginAway = m.pluginAway || s.holdBack
	case stopRuntime, startRuntime:
		m.runtimeDown = s.kind == stopRuntime
	case killPlugin, startPlugin:
		m.pluginAway, m.doubt = s.kind == killPlugin, true
	case sickenDevices, healDevices:
		m.sick, m.doubt = s.kind == sickenDevices, true
	case delayPlugin, rest:
	}
	m.busy = m.busy || m.up()
}

// settle records that the node has caught up.
func (m *model) settle() {
	m.busy, m.leaving, m.doubt = false, nil, !m.devicesWell()
	for i := range m.pods {
		m.pods[i].settled = true
	}
}
