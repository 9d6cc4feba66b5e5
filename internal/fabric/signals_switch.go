package fabric

const switchWide topic = "Switches"

// Signals of a switch as a whole.
var (
	SwitchUp             = switchWide.gauge("roce_switch_up", perSystem, "1 while a subscription to the switch is delivering values.")
	SwitchInfo           = switchWide.gauge("roce_switch_info", []string{"os"}, "The table with which the switch is read.")
	SwitchLastUpdate     = switchWide.gauge("roce_switch_last_update_timestamp_seconds", perSystem, "When the switch last sent a value, by the exporter's clock.")
	SwitchSampleInterval = switchWide.gauge("roce_switch_sample_interval_seconds", perSystem, "How often the switch was asked to sample its counters.")
	SwitchPathRejected   = switchWide.gauge("roce_switch_path_rejected", []string{"path"}, "1 for a gNMI path or NX-API command that the switch refuses. The others are read all the same.")

	SharedBufferUsed = switchWide.gauge("roce_switch_buffer_used_cells", []string{"module", "slice", "pool"}, "Cells of the shared buffer in use, in the drop or no_drop pool. The size of a cell depends on the ASIC.")
	SharedBufferPeak = switchWide.gauge("roce_switch_buffer_peak_cells", []string{"module", "slice", "pool"}, "The most cells of the shared buffer that were in use since the switch's counters were cleared.")

	ETRAPFlows     = switchWide.gauge("roce_etrap_flows", perSystem, "Elephant flows that the switch is tracking.")
	ETRAPTotalRate = switchWide.gauge("roce_etrap_rate_bytes_per_second", perSystem, "Combined rate of all elephant flows.")
	ETRAPFlowRate  = switchWide.gauge("roce_etrap_flow_rate_bytes_per_second", []string{"source_address", "destination_address", "source_port", "destination_port", "protocol"}, "Rate of one of the fastest elephant flows.")
)
