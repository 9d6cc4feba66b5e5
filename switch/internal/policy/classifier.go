package policy

import (
	"strconv"

	"roce_exporter/internal/fabric"
)

// classifier maps DSCP values to queues.
type classifier struct {
	// queues holds "" for a DSCP that is not listed.
	queues [dscps]string
	// partial is set when an unlisted DSCP may go elsewhere than queue 0.
	partial bool
}

// unknownQueue marks a DSCP that is listed, but whose queue cannot be told.
const unknownQueue = "?"

func (c *classifier) assign(values numberSet, queue string) {
	_, numbered := index(queue, fabric.Priorities)
	for dscp, old := range &c.queues {
		switch {
		case !values.has(dscp):
		case numbered && (old == "" || old == queue):
			c.queues[dscp] = queue
		default:
			// Which of two classes comes first is not stated, so a DSCP that both claim is unknown.
			c.queues[dscp], c.partial = unknownQueue, true
		}
	}
}

// emitClassifier leaves ClassifierAttached out for a partial classifier, as it would promise that
// every other DSCP goes to queue 0.
func (r *resolver) emitClassifier(port string, c *classifier) {
	for dscp, queue := range c.queues {
		if queue != "" && queue != unknownQueue {
			r.emitScaled(fabric.DSCPQueue, queue, 1, port, strconv.Itoa(dscp))
		}
	}
	if !c.partial {
		r.emit(fabric.ClassifierAttached.Flag(true, port))
	}
}

// once remembers what build returned, since most ports share a few policies.
func once[K comparable, V any](build func(K) V) func(K) V {
	built := map[K]V{}
	return func(key K) V {
		value, ok := built[key]
		if !ok {
			value = build(key)
			built[key] = value
		}
		return value
	}
}
