// Package audit holds the settings in a reading against what its ports are meant to be.
package audit

import (
	"slices"
	"strconv"

	"roce_exporter/internal/fabric"
)

// Options says how Export trims.
type Options struct {
	// AllQueues keeps every queue and priority of a switch, not just those that matter to RoCE.
	AllQueues bool
}

// Export returns the reading as it is to be exported. It does not change the one it is given.
func Export(reading fabric.Reading, profiles fabric.Profiles, _ Options) fabric.Reading {
	out := reading
	out.Samples = slices.Clip(out.Samples)
	for _, s := range reading.Samples {
		if s.Signal != fabric.PortInfo {
			continue
		}
		port := s.Label("port")
		profile, ok := profiles.For(reading.System, port)
		if !ok {
			continue
		}
		out.Samples = append(out.Samples, fabric.PortProfileInfo.Sample(1, port, profile.Name, string(profile.Mode)))
		for _, priority := range profile.Priorities {
			out.Samples = append(out.Samples, fabric.ProfilePriorityInfo.Sample(1, port, strconv.Itoa(priority)))
		}
	}
	return out
}
