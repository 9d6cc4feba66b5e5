package fabric

const rdma topic = "RDMA devices"

// Signals of an RDMA port. A bond of several netdevs has one such port.
var (
	RDMADevices    = rdma.gauge("roce_rdma_devices", perSystem, "RDMA devices found on the host, after filters.")
	RDMADeviceInfo = rdma.gauge("roce_rdma_device_info", []string{"device", "firmware", "board_id", "hca_type", "pci_address"}, "Identity of an RDMA device.")
	RDMAPortInfo   = rdma.gauge("roce_rdma_port_info", with(perRDMAPort, "port", "driver", "transport", "bond"), "Joins an RDMA port to each physical netdev under it. The transport is roce or iwarp.")
	RDMAPortUp     = rdma.gauge("roce_rdma_port_up", perRDMAPort, "1 if the RDMA port is active.")

	CNPSent           = rdma.counter("roce_cnp_sent_total", perRDMAPort, "Congestion notifications sent as the receiver (np_cnp_sent). Loss causes them too.")
	CNPHandled        = rdma.counter("roce_cnp_handled_total", perRDMAPort, "Congestion notifications that slowed this sender (rp_cnp_handled).")
	CNPIgnored        = rdma.counter("roce_cnp_ignored_total", perRDMAPort, "Congestion notifications that this sender ignored (rp_cnp_ignored).")
	SlowRestartCNPs   = rdma.counter("roce_slow_restart_cnps_total", perRDMAPort, "Congestion notifications that this sender raised for itself after loss (roce_slow_restart_cnps).")
	ECNMarkedReceived = rdma.counter("roce_ecn_marked_packets_received_total", perRDMAPort, "RoCE packets that arrived marked as congested (np_ecn_marked_roce_packets).")

	OutOfSequence     = rdma.counter("roce_out_of_sequence_total", perRDMAPort, "Sequence gaps seen as the receiver (out_of_sequence).")
	SequenceNAKs      = rdma.counter("roce_sequence_naks_received_total", perRDMAPort, "Sequence errors that the receiver reported to this sender (packet_seq_err).")
	ImpliedNAKs       = rdma.counter("roce_implied_naks_total", perRDMAPort, "Responses that skipped an earlier read or atomic (implied_nak_seq_err).")
	AckTimeouts       = rdma.counter("roce_ack_timeouts_total", perRDMAPort, "Times that an acknowledgement did not come (local_ack_timeout_err).")
	Retransmissions   = rdma.counter("roce_retransmissions_total", perRDMAPort, "Retransmissions as the driver counts them (roce_adp_retrans). Not comparable between drivers.")
	RetriesExceeded   = rdma.counter("roce_retries_exceeded_total", perRDMAPort, "Requests that failed after their last retry (req_transport_retries_exceeded).")
	DuplicateRequests = rdma.counter("roce_duplicate_requests_total", perRDMAPort, "Requests received twice (duplicate_request).")
	RNRNAKs           = rdma.counter("roce_rnr_naks_received_total", perRDMAPort, "Times that the receiver was not ready (rnr_nak_retry_err).")
	OutOfBuffer       = rdma.counter("roce_out_of_buffer_total", perRDMAPort, "Packets for which the application had posted no receive (out_of_buffer). Not fabric congestion.")
	ICRCErrors        = rdma.counter("roce_icrc_errors_total", perRDMAPort, "RoCE packets with a bad invariant CRC (rx_icrc_encapsulated).")

	RDMAReceivedBytes   = rdma.counter("roce_rdma_received_bytes_total", perRDMAPort, "RDMA bytes received.")
	RDMASentBytes       = rdma.counter("roce_rdma_sent_bytes_total", perRDMAPort, "RDMA bytes sent.")
	RDMAReceivedPackets = rdma.counter("roce_rdma_received_packets_total", perRDMAPort, "RDMA packets received.")
	RDMASentPackets     = rdma.counter("roce_rdma_sent_packets_total", perRDMAPort, "RDMA packets sent.")
)
