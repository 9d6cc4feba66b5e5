package fabric

const audit topic = "Profiles and audit"

// Signals of what a port is meant to be, and of where it differs.
var (
	PortProfileInfo     = audit.gauge("roce_port_profile_info", with(perPort, "profile", "mode"), "The profile that the port matched. Absent if it matched none.")
	ProfilePriorityInfo = audit.gauge("roce_profile_priority_info", perPriority, "A priority on which the port's profile carries RoCE.")
	AuditFinding        = audit.gauge("roce_audit_finding", with(perPort, "check", "verdict", "found", "wanted"), "A setting whose verdict is wrong or unknown. Settings that are right have no series.")
)
