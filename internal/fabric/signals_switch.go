package fabric

const switchWide topic = "Switches"

// Signals of a switch as a whole.
var (
	SwitchUp             = switchWide.gauge("roce_switch_up", perSystem, "1 while a subscription to the switch is delivering values.")
	SwitchInfo           = switchWide.gauge("roce_switch_info", []string{"os"}, "The table with which the switch is read.")
	SwitchLastUpdate     = switchWide.gauge("roce_switch_last_update_timestamp_seconds", perSystem, "When the switch last sent a value, by the exporter's clock.")
	SwitchSampleInterval = switchWide.gauge("roce_switch_sample_interval_seconds", perSystem, "How often the switch was asked to sample its counters.")

	ETRAPFlows     = switchWide.gauge("roce_etrap_flows", perSystem, "Elephant flows that the switch is tracking.")
	ETRAPTotalRate = switchWide.gauge("roce_etrap_rate_bytes_per_second", perSystem, "Combined rate of all elephant flows.")
	ETRAPFlowRate  = switchWide.gauge("roce_etrap_flow_rate_bytes_per_second", []string{"source_address", "destination_address", "source_port", "destination_port", "protocol"}, "Rate of one of the fastest elephant flows.")
)
