package driver

import "roce_exporter/internal/fabric"

// SoftRoCE is the driver of software devices, which sysfs does not name.
const SoftRoCE = "rxe"

// Soft-RoCE. The names are from Linux's rxe_hw_counters.c. It has no congestion control.
var rxe = Table{
	Name:     "rxe",
	Drivers:  []string{SoftRoCE},
	Software: true,
	RDMA: []Row{
		{Signal: fabric.OutOfSequence, Counter: "out_of_seq_request"},
		{Signal: fabric.SequenceNAKs, Counter: "rcvd_seq_err"},
		{Signal: fabric.Retransmissions, Counter: "completer_retry_err"},
		{Signal: fabric.RetriesExceeded, Counter: "retry_exceeded_err"},
		{Signal: fabric.DuplicateRequests, Counter: "duplicate_request"},
		{Signal: fabric.RNRNAKs, Counter: "rcvd_rnr_err"},
		{Signal: fabric.RNRRetriesExceeded, Counter: "retry_rnr_exceeded_err"},
		{Signal: fabric.OutOfBuffer, Counter: "send_rnr_err"},
		{Signal: fabric.RDMASendDiscards, Counter: "send_err"},
		{Signal: fabric.RDMAReceivedPackets, Counter: "rcvd_pkts"},
		{Signal: fabric.RDMASentPackets, Counter: "sent_pkts"},
	},
}
