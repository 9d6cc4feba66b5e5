package nic

import (
	"maps"
	"regexp"
	"testing"
)

func TestLayouts(t *testing.T) {
	const dev1 = "sys/class/infiniband/mlx5_1/"
	bond := files{
		net + "bond0/bonding/slaves": "rt0 rt1\n", net + "rt0/master.link": "../bond0", net + "rt1/master.link": "../bond0",
		"ethtool/bond0/statistics.error": "EIO", net + "rt1/bonding_slave/perm_hwaddr": "02:00:00:00:00:02\n",
	}
	lag := page{
		"rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,bond0}": 1, "rdma_port_info{mlx5_0,1,rt1,mlx5_core,roce,bond0}": 1,
		"pfc_frames_received_total{rt0,3}": 8, "pfc_frames_received_total{rt1,3}": 8, "pfc_enabled{rt1,3}": 1,
		"cnp_sent_total{mlx5_0,1}": 12, "rdma_devices{}": 1, "port_up{bond0}": absent, "port_info{rt1,physical,02:00:00:00:00:02}": 1,
	}
	plus := func(base, more files) files {
		maps.Copy(more, base)
		return more
	}
	runCases(t, twoNICs(), []hostCase{
		{name: "RoCE LAG by netlink, which names a member", changes: plus(bond, files{dev1: gone, "rdma/mlx5_0/1/netdev": "rt0\n"}), want: lag},
		{name: "RoCE LAG by the GID table, which names the bond", changes: plus(bond, files{dev1: gone, port0 + "gid_attrs/ndevs/0": "bond0\n"}), want: lag},
		{name: "a bond whose members have their own devices", changes: bond, want: page{
			"rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,bond0}": 1, "rdma_port_info{mlx5_1,1,rt1,mlx5_core,roce,bond0}": 1,
			"rdma_port_info{mlx5_0,1,rt1,mlx5_core,roce,bond0}": absent,
		}},
		{name: "a member whose device is filtered out", changes: plus(bond, files{net + "rt1/device/infiniband/mlx5_1/fw_ver": ""}),
			options: Options{DeviceInclude: regexp.MustCompile("_0")}, want: page{"port_up{rt1}": absent, "port_up{rt0}": 1}},
		{name: "a VLAN on a bond",
			changes: plus(bond, files{dev1: gone, port0 + "gid_attrs/ndevs/0": "v100\n", net + "v100/lower_bond0.link": "../bond0"}),
			want:    page{"rdma_port_info{mlx5_0,1,rt1,mlx5_core,roce,bond0}": 1, "port_up{v100}": absent, "rdma_vlan_tagged{mlx5_0,1}": 1}},
		{name: "a bridge is no bond", changes: files{net + "rt0/master.link": "../br0", net + "br0/lower_rt0.link": "x", net + "br0/lower_tap0.link": "x"},
			want: page{"rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,}": 1, "port_info{tap0,physical,}": absent}},
		{name: "a virtual function", changes: files{dev1 + "device/physfn.link": "../0000:17:00.0"}, want: page{
			"cnp_sent_total{mlx5_1,1}": 12, "port_info{rt1,virtual,02:00:00:00:00:01}": 1,
			"pfc_frames_received_total{rt1,3}": absent, "pfc_enabled{rt1,3}": absent, "pfc_frames_received_total{rt0,3}": 8,
		}},
		{name: "a virtual function by opt-in", changes: files{dev1 + "device/sfnum": "1\n"}, options: Options{VirtualFunctions: true},
			want: page{"pfc_frames_received_total{rt1,3}": 8}},
		{name: "switchdev", changes: files{
			dev0 + "hw_counters/np_cnp_sent": "50\n", port0 + "hw_counters/": gone, port0 + "hw_counters/vport_out_of_sequence": "7\n",
			port0 + "gid_attrs/": gone, "rdma/mlx5_0/1/netdev": "rep0\n", net + "rep0/phys_port_name": "pf0vf0\n",
			dev0 + "ports/2/link_layer": "Ethernet\n", "rdma/mlx5_0/2/netdev": "rt0\n", net + "rt0/phys_port_name": "p0\n",
			"rdma/mlx5_0/2/counters": "vport_out_of_sequence: 0\n", dev0 + "ports/3/state": "1: DOWN\n",
		}, options: Options{UnmappedCounters: true}, want: page{
			"cnp_sent_total{mlx5_0,2}": 50, "rdma_port_info{mlx5_0,2,rt0,mlx5_core,roce,}": 1, "cnp_sent_total{mlx5_0,1}": absent,
			"rdma_sent_bytes_total{mlx5_0,1}": absent, "rdma_port_up{mlx5_0,3}": absent, "driver_statistic{mlx5_0,2,,vport_out_of_sequence}": absent,
		}},
		{name: "representors beside the uplink, with no GIDs", changes: files{
			port0 + "gid_attrs/": gone, dev0 + "device/net/pf0hpf/mtu": "", dev0 + "device/net/rt0/mtu": "", net + "pf0hpf/phys_port_name": "c1pf0\n",
		}, want: page{"rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,}": 1}},
		{name: "InfiniBand beside Ethernet", changes: files{port0 + "link_layer": "InfiniBand\n"}, want: page{
			"rdma_sent_bytes_total{mlx5_0,1}": 4000, "rdma_port_up{mlx5_0,1}": 1, "rdma_port_info{mlx5_0,1,,mlx5_core,roce,}": absent,
			"rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,}": absent, "port_up{rt0}": absent, "port_up{rt1}": 1,
		}},
		{name: "a pod, whose own netdev has the host's name",
			changes: files{port0 + "hw_counters/": gone, port0 + "counters/": gone, "rdma/mlx5_0/1/netdev": "\n", "rdma/mlx5_0/1/counters": "np_cnp_sent: 5\n"},
			want:    page{"cnp_sent_total{mlx5_0,1}": 5, "rdma_port_info{mlx5_0,1,,mlx5_core,roce,}": 1, "port_up{rt0}": absent}},
		{name: "Soft-RoCE on another driver's netdev", changes: files{
			dev1 + "parent": "rt0\n", dev1 + "ports/1/hw_counters/": gone, "rdma/mlx5_1/1/counters": "sent_pkts: 6\nrcvd_pkts: 7\nduplicate_request: 1\n",
		}, want: page{"rdma_sent_packets_total{mlx5_1,1}": 6, "rdma_port_info{mlx5_1,1,rt0,mlx5_core,roce,}": 1, "pfc_frames_received_total{rt0,3}": 8}},
		{name: "a netdev filter", options: Options{NetdevExclude: regexp.MustCompile("^rt1$")},
			want: page{"port_up{rt1}": absent, "pfc_enabled{rt1,3}": absent, "cnp_sent_total{mlx5_1,1}": 12, "port_up{rt0}": 1}},
		{name: "without rdma", options: Options{DisableRDMA: true}, changes: files{net + "rt0/ecn/roce_np/enable/3": "1\n"}, want: page{
			"cnp_sent_total": absent, "dcqcn_enabled": absent, "port_up": absent, "source_success{rdma}": absent,
			"pfc_frames_received_total{rt0,3}": 8, "pfc_enabled{rt0,3}": 1,
		}},
		{name: "without ethtool and dcb", options: Options{DisableEthtool: true, DisableDCB: true}, changes: files{net + "rt0/ecn/roce_np/enable/3": "1\n"},
			want: page{"pfc_frames_received_total": absent, "pfc_enabled": absent, "source_success{dcb}": absent, "dcqcn_enabled{rt0,3,np}": 1}},
	})
}
