package scorecard

import (
	"cmp"
	"fmt"
	"slices"

	"roce_exporter/internal/diagnose"
	"roce_exporter/internal/lab/scenario"
)

// wanted is an alert that is right for a failure mode.
type wanted struct {
	name string
	// detail is its broken_link or its check, where not every one will do.
	detail string
}

func (w wanted) matches(a Alert) bool {
	return a.Labels["alertname"] == w.name && (w.detail == "" || w.detail == cmp.Or(a.Labels["broken_link"], a.Labels["check"]))
}

// rightAlerts is the table of docs/alerts.md.
var rightAlerts = map[scenario.Mode][]wanted{
	scenario.Storm:           {{name: "RoCEPFCStorm"}},
	scenario.Watchdog:        {{name: "RoCEPFCStorm"}},
	scenario.StormProtection: {{name: "RoCEPFCStorm"}},
	scenario.SlowReceiver:    {{name: "RoCESlowReceiver"}},
	scenario.Incast:          {{name: "RoCEPauseSpreading"}},
	scenario.Deadlock:        {{name: "RoCEPFCDeadlock"}},
	scenario.NoMarking:       {{"RoCEDCQCNMissing", "no_marks"}},
	scenario.NotECT:          {{"RoCEDCQCNMissing", "no_marks"}},
	scenario.NotifierOff:     {{"RoCEDCQCNMissing", "notification_point_off"}},
	scenario.CNPsLost:        {{"RoCEDCQCNMissing", "cnps_lost"}},
	scenario.ReactionOff:     {{"RoCEDCQCNMissing", "reaction_point_off"}},
	scenario.LossyClass:      {{name: "RoCELossyClass"}},
	scenario.Headroom:        {{name: "RoCELosslessDrops"}},
	scenario.PFCMismatch:     {{name: "RoCEPFCMismatch"}, {"RoCESettingWrong", "pfc"}},
	scenario.GlobalPause:     {{name: "RoCEGlobalPause"}},
	scenario.MTUMismatch:     {{name: "RoCEMTUMismatch"}},
	scenario.TunnelQoS:       {{name: "RoCEClassLost"}},
	scenario.ConfigLost:      {{name: "RoCESettingWrong"}, {name: "RoCESettingDiffers"}},
	scenario.BadCable:        {{name: "RoCECableErrors"}},
	scenario.SilentSwitch:    {{name: "RoCESwitchSilent"}},
}

// rightKinds gives the kinds of incident that are right for a failure mode.
var rightKinds = map[scenario.Mode][]diagnose.Kind{
	scenario.Storm:           {diagnose.PauseStorm},
	scenario.Watchdog:        {diagnose.PauseStorm},
	scenario.StormProtection: {diagnose.PauseStorm},
	scenario.SlowReceiver:    {diagnose.SlowReceiver},
	scenario.Incast:          {diagnose.Congestion},
	scenario.Deadlock:        {diagnose.Deadlock, diagnose.SuspectedDeadlock},
}

// namesMode reports whether an incident says what is wrong, by its kind or by its broken link.
func namesMode(in diagnose.Incident, mode scenario.Mode) bool {
	return slices.Contains(rightKinds[mode], in.Kind) || slices.Contains(rightAlerts[mode], wanted{"RoCEDCQCNMissing", string(in.BrokenLink)})
}

// Verdict is an outcome held against the truth.
type Verdict struct {
	// Alerted counts the faults that raised their alert, and Located those whose alert named the
	// faulty device or the origin of its pause.
	Alerted, Located Ratio
	// Explained counts the faults that were located so, or by an incident of the right kind.
	Explained Ratio
	// Paged counts the urgent faults that paged, by a rule or by an incident.
	Paged Ratio
	// Device and Port count the pause origins that the diagnosis named.
	Device, Port Ratio
	// FalsePages counts healthy runs that paged, and FalseTickets those with a ticket for no fault.
	FalsePages, FalseTickets Ratio
	// Overconfident counts runs in which any diagnosis gave a wrong origin with high confidence.
	Overconfident Ratio
	// Bystanders counts runs with a fault in which any diagnosis paged for a device that was no origin.
	Bystanders Ratio
	// WrongLink counts runs in which the last diagnosis blamed a link of DCQCN that works.
	WrongLink Ratio

	// The same counts for the baselines.
	FrameRateAlerted, FrameRateFalsePages Ratio
	MostPausedDevice, MostPausedPort      Ratio

	// Misses says in words what went wrong.
	Misses []string
}

// Ratio is so many of so many.
type Ratio struct{ Count, Of int }

func (r *Ratio) count(yes bool) {
	r.Of++
	if yes {
		r.Count++
	}
}

// Judge holds the outcome against the truth.
func (o *Outcome) Judge() Verdict {
	var v Verdict
	for _, cause := range o.Run.Causes {
		o.judgeAlerts(&v, cause)
		if len(cause.Origins) > 0 {
			o.judgeOrigin(&v, cause)
		}
	}
	if o.Scenario.Healthy {
		o.judgeQuiet(&v)
	} else {
		o.judgeBlame(&v)
	}
	wrong := o.overconfident()
	if v.Overconfident.count(wrong != ""); wrong != "" {
		v.miss("%s is given with high confidence", wrong)
	}
	return v
}

func (v *Verdict) miss(format string, args ...any) {
	v.Misses = append(v.Misses, fmt.Sprintf(format, args...))
}

func (o *Outcome) judgeAlerts(v *Verdict, cause scenario.Cause) {
	var alerted, located, paged bool
	guilty := slices.Concat(cause.Faulty, cause.Origins)
	for _, a := range o.Alerts {
		if slices.ContainsFunc(rightAlerts[cause.Mode], func(w wanted) bool { return w.matches(a) }) {
			alerted = true
			located = located || hasSystem(guilty, a.Labels["system"])
			paged = paged || a.Labels["severity"] == "page"
		}
	}
	explained := located
	for _, incident := range o.incidents() {
		explained = explained || namesMode(incident, cause.Mode) && hasSystem(guilty, incident.System)
		paged = paged || incident.Severity == diagnose.Page && hasSystem(guilty, incident.System)
	}

	v.Alerted.count(alerted)
	v.Located.count(located)
	v.Explained.count(explained)
	v.FrameRateAlerted.count(o.Baseline.FrameRatePages > 0)
	switch {
	case !alerted:
		v.miss("%s raised no %s", cause.Mode, rightAlerts[cause.Mode][0].name)
	case !located:
		v.miss("the alert for %s does not name %s", cause.Mode, guilty[0].System)
	}
	if !cause.Urgent {
		return
	}
	if v.Paged.count(paged); !paged {
		v.miss("%s did not page", cause.Mode)
	}
}

// judgeOrigin looks at the worst incidents of the last diagnosis, one for each true cause, so that
// naming many places earns nothing.
func (o *Outcome) judgeOrigin(v *Verdict, cause scenario.Cause) {
	incidents := o.Reports[len(o.Reports)-1].Incidents
	var device, port bool
	for _, incident := range incidents[:min(len(incidents), len(o.Run.Causes))] {
		device = device || hasSystem(cause.Origins, incident.System)
		port = port || slices.Contains(cause.Origins, scenario.Place(incident.Endpoint))
	}
	v.Device.count(device)
	v.Port.count(port)
	if !port {
		v.miss("the diagnosis does not name %v", cause.Origins[0])
	}

	// The baseline gets the benefit of both ends of its cable.
	ends := []scenario.Place{o.Baseline.MostPaused}
	if d := o.Run.Fabric.Device(ends[0].System); d != nil {
		peer := d.Port(ends[0].Port).Peer
		ends = append(ends, scenario.Place{System: peer.Device.Name, Port: peer.Name})
	}
	v.MostPausedDevice.count(slices.ContainsFunc(ends, func(p scenario.Place) bool { return hasSystem(cause.Origins, p.System) }))
	v.MostPausedPort.count(slices.ContainsFunc(ends, func(p scenario.Place) bool { return slices.Contains(cause.Origins, p) }))
}

// judgeBlame looks for what the diagnosis says beyond the truth. "At or beyond" blames nobody.
func (o *Outcome) judgeBlame(v *Verdict) {
	var guilty []scenario.Place
	for _, cause := range o.Run.Causes {
		guilty = slices.Concat(guilty, cause.Origins, cause.Faulty)
	}
	incidents := o.incidents()
	i := slices.IndexFunc(incidents, func(in diagnose.Incident) bool {
		return in.Severity == diagnose.Page && in.Kind != diagnose.Unobserved && !hasSystem(guilty, in.System)
	})
	if v.Bystanders.count(i >= 0); i >= 0 {
		v.miss("%s at %v pages, and is no origin", incidents[i].Kind, incidents[i].Endpoint)
	}

	incidents = o.Reports[len(o.Reports)-1].Incidents
	i = slices.IndexFunc(incidents, func(in diagnose.Incident) bool {
		return in.BrokenLink != "" && !slices.ContainsFunc(o.Run.Causes, func(c scenario.Cause) bool {
			return slices.Contains(rightAlerts[c.Mode], wanted{"RoCEDCQCNMissing", string(in.BrokenLink)})
		})
	})
	if v.WrongLink.count(i >= 0); i >= 0 {
		v.miss("the diagnosis wrongly says %s", incidents[i].BrokenLink)
	}
}

func (o *Outcome) judgeQuiet(v *Verdict) {
	var page, ticket string
	for _, a := range o.Alerts {
		name, system := a.Labels["alertname"], a.Labels["system"]
		if d := o.Run.Fabric.Device(system); a.Labels["severity"] == "page" {
			page = name + " at " + system
		} else if d == nil || !d.Silent {
			ticket = name + " at " + system
		}
	}
	for _, incident := range o.incidents() {
		if incident.Severity == diagnose.Page {
			page = fmt.Sprintf("an incident (%s at %v)", incident.Kind, incident.Endpoint)
		}
	}
	if v.FalsePages.count(page != ""); page != "" {
		v.miss("%s pages in a healthy run", page)
	}
	if v.FalseTickets.count(ticket != ""); ticket != "" {
		v.miss("%s is a ticket in a healthy run", ticket)
	}
	v.FrameRateFalsePages.count(o.Baseline.FrameRatePages > 0)
}

// overconfident describes an incident of high confidence whose origin is on no device at fault.
// Where a scenario has bursts of pause and no fault that pauses, a ticket for them is no blame.
func (o *Outcome) overconfident() string {
	var origins []scenario.Place
	for _, cause := range o.Run.Causes {
		origins = append(origins, cause.Origins...)
	}
	for _, incident := range o.incidents() {
		blames := len(origins) > 0 || incident.Severity == diagnose.Page
		if blames && incident.Confidence == diagnose.High && !hasSystem(origins, incident.System) {
			return fmt.Sprintf("%s at %v", incident.Kind, incident.Endpoint)
		}
	}
	return ""
}

func (o *Outcome) incidents() []diagnose.Incident {
	var all []diagnose.Incident
	for _, report := range o.Reports {
		all = append(all, report.Incidents...)
	}
	return all
}

func hasSystem(places []scenario.Place, system string) bool {
	return slices.ContainsFunc(places, func(p scenario.Place) bool { return p.System == system })
}
