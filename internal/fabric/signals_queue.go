package fabric

const queues topic = "Switch queues"

// Signals of a switch's egress queue.
var (
	QueueECNMarked = queues.counter("roce_queue_ecn_marked_packets_total", perQueue, "Packets that this queue marked as congested.")
	QueueDropped   = queues.counter("roce_queue_dropped_packets_total", perQueue, "Packets that this queue dropped.")
	QueueSentBytes = queues.counter("roce_queue_sent_bytes_total", perQueue, "Bytes that left this queue.")
	QueueDepth     = queues.gauge("roce_queue_depth_bytes", perQueue, "Bytes waiting in this queue when it was sampled.")

	WatchdogEvents   = queues.counter("roce_pfc_watchdog_events_total", perQueue, "Times that the PFC watchdog found this queue stuck.")
	WatchdogRestores = queues.counter("roce_pfc_watchdog_restores_total", perQueue, "Times that the PFC watchdog put this queue back in service.")
	WatchdogDropped  = queues.counter("roce_pfc_watchdog_dropped_packets_total", perQueue, "Packets that the PFC watchdog dropped.")
	WatchdogStormed  = queues.gauge("roce_pfc_watchdog_stormed", perQueue, "1 while the PFC watchdog holds this queue out of service.")
)

// Signals of the queue's settings.
var (
	QueueECNEnabled    = queues.gauge("roce_queue_ecn_enabled", perQueue, "1 if WRED or AFD marks packets in this queue, 0 if it drops them or neither is set.")
	QueueWREDMin       = queues.gauge("roce_queue_wred_min_threshold_bytes", perQueue, "Depth at which WRED starts to act.")
	QueueWREDMax       = queues.gauge("roce_queue_wred_max_threshold_bytes", perQueue, "Depth above which WRED acts on every packet.")
	QueueAFDDesired    = queues.gauge("roce_queue_afd_desired_depth_bytes", perQueue, "Depth that AFD steers for.")
	QueueMTU           = queues.gauge("roce_queue_mtu_bytes", perQueue, "MTU of the queue's traffic class.")
	PriorityQueueInfo  = queues.gauge("roce_priority_queue_info", with(perPriority, "queue"), "The queue that a priority's pause stops, where the switch states it. Otherwise queue n is priority n.")
	DSCPQueue          = queues.gauge("roce_dscp_queue", with(perPort, "dscp"), "The queue in which the port's classifier puts this DSCP.")
	ClassifierAttached = queues.gauge("roce_port_classifier_attached", perPort, "1 if a classifier applies to the port. A DSCP that it does not list goes to queue 0.")
	WatchdogEnabled    = queues.gauge("roce_pfc_watchdog_enabled", perPort, "1 if the PFC watchdog guards the port.")
	WatchdogDetection  = queues.gauge("roce_pfc_watchdog_detection_seconds", perPort, "How long a queue must be stuck before the watchdog acts.")
)
