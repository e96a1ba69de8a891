package soak

import (
	"os"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

const deviceCheckpoint = node.DevicePluginDir + "/kubelet_internal_checkpoint"

// snapshot is the device checkpoint from before the last device pod, which comes back when writes are lost.
type snapshot struct {
	content []byte
	taken   time.Time
	// holders has the pods whose devices it is sure to have, with what their main container had.
	holders map[*pod]holding
}

func (p *player) takeSnapshot() {
	if p.state.model.CheckpointLost { // it would lack whole resources, and be more than stale
		return
	}
	content, err := os.ReadFile(deviceCheckpoint)
	p.node.Must(err)
	p.snapshot = snapshot{content, time.Now(), map[*pod]holding{}}
	for _, pod := range p.state.pods {
		if pod.up() && !pod.forgotten {
			p.snapshot.holders[pod] = pod.main().now
		}
	}
}

func (p *player) damageCheckpoint(how string) {
	switch how {
	case plan.Stale:
		p.node.Must(os.WriteFile(deviceCheckpoint, p.snapshot.content, 0o600))
	case plan.Empty:
		p.node.Must(os.WriteFile(deviceCheckpoint, nil, 0o600))
	case plan.Missing:
		p.node.Must(os.RemoveAll(deviceCheckpoint))
	}
	for _, pod := range p.state.pods {
		then, kept := p.snapshot.holders[pod]
		kept = kept && how == plan.Stale && pod.startsSince.Before(p.snapshot.taken) && then.sameDevices(pod.main().now)
		if pod.shape.NeedsDevices() && (pod.admissible || pod.started()) && !kept {
			pod.forgotten = true
		}
		if how == plan.Stale {
			pod.answer = answerMissed
		}
	}
}
