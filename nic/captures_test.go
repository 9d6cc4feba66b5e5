package nic

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"roce_exporter/internal/testenv"
)

func capture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(testenv.Capture(t, name))
	must(t, err)
	return string(content)
}

// listing turns `/sys/path: value` lines into files.
func listing(t *testing.T, name string) files {
	host := files{"manifest.json": connectX()["manifest.json"]}
	for line := range strings.Lines(capture(t, name)) {
		path, value, _ := strings.Cut(line, ":")
		if value = strings.TrimPrefix(value, " "); value == "<EINVAL>\n" {
			path, value = path+".error", "EINVAL"
		}
		host[strings.TrimPrefix(path, "/")] = value
	}
	return host
}

func TestCapturedSysfs(t *testing.T) {
	for name, want := range map[string]page{
		"nic/sysfs_mlx5_infiniband-link.txt": {
			"rdma_sent_bytes_total{mlx5_0,1}": 4 * 2880761508848, "rdma_received_packets_total{mlx5_0,1}": 541889824,
			"ack_timeouts_total{mlx5_0,1}": 131, "completion_errors_total{mlx5_0,1,responder}": 8109, "retransmissions_total{mlx5_0,1}": 99,
			"rdma_statistics_cache_seconds{mlx5_0,1}": 0.01, "cnp_sent_total": absent, "rdma_port_info": absent,
		},
		"nic/sysfs_irdma.txt": {
			"rdma_received_bytes_total{iwp3s0f0,1}": 5884668, "rdma_sent_packets_total{iwp3s0f0,1}": 101959, "cnp_sent_total{iwp3s0f0,1}": 0,
			"out_of_sequence_total": absent, "rdma_port_info{iwp3s0f0,1,,ice,,}": 1,
		},
		"nic/sysfs_i40iw_no-pma.txt": {"rdma_devices{}": 1, "rdma_sent_bytes_total": absent, "source_success{rdma}": 1},
		"nic/sysfs_rxe.txt": {
			"rdma_sent_packets_total{rxe0,1}": 605, "rdma_address_info{rxe0,1,198.51.100.1}": 1, "rdma_vlan_tagged{rxe0,1}": 1,
			"rdma_port_info{rxe0,1,eth0,rxe,roce,}": 1, "rdma_statistics_cache_seconds{rxe0,1}": 0.012,
		},
	} {
		t.Run(name, func(t *testing.T) {
			host := listing(t, name)
			got := replay(t, host, Options{})
			got.expect(t, want)
			if got.errors() > 0 {
				t.Errorf("%v errors", got.errors())
			}
			read(t, newReader(t, Options{SysfsPath: host.onDisk(t), DisableEthtool: true, DisableDCB: true})).expect(t, want)
		})
	}
}

// The kernel's two views of the same moment must give the same page.
func TestCapturedSoftRoCE(t *testing.T) {
	host := listing(t, "rxe/sysfs-after-loss.txt")
	bySysfs := replay(t, host, Options{})
	for line := range strings.Lines(capture(t, "rxe/rdma-statistic-after-loss.txt")) {
		if words := strings.Fields(line); len(words) > 2 {
			host["rdma/"+words[1]+"/counters"] = pairs(words[2:])
		}
	}
	byNetlink := replay(t, host, Options{})
	bySysfs.expect(t, byNetlink)
	byNetlink.expect(t, page{"rdma_statistics_cache_seconds": absent})
	if byNetlink["out_of_sequence_total{rxe1,1}"] == 0 || byNetlink["sequence_naks_received_total{rxe0,1}"] == 0 {
		t.Error("the loss does not show")
	}
}

func pairs(words []string) string {
	var text strings.Builder
	for i := 0; i+1 < len(words); i += 2 {
		fmt.Fprintf(&text, "%s: %s\n", words[i], words[i+1])
	}
	return text.String()
}

func TestCapturedStatistics(t *testing.T) {
	for _, c := range []struct {
		file, driver string
		want         page
	}{
		{"mlx5_pfc3_excerpt-b", "mlx5_core", page{
			frames0: 214479, "pfc_pause_received_seconds_total{rt0,3}": 0.213496, "pfc_frames_sent_total{rt0,3}": 12,
			"pfc_pause_received_transitions_total{rt0,3}": 107222, "priority_sent_bytes_total{rt0,3}": 1180912512618,
		}},
		{"mlx5_pfc3_excerpt-a", "mlx5_core", page{frames0: 696, "pfc_pause_sent_seconds_total{rt0,3}": 0.000114, "priority_received_bytes_total{rt0,5}": 15138}},
		{"mlx5_global-pause", "mlx5_core", page{"pfc_frames_received_total": absent, "global_pause_frames_received_total{rt0}": 0, "port_received_bytes_total{rt0}": 2202570777997}},
		{"ice", "ice", page{frames0: 0, "pfc_frames_sent_total{rt0,7}": 0, "port_sent_bytes_total{rt0}": 74057390445, "port_crc_errors_total{rt0}": 0}},
		{"iavf-vf", "iavf", page{"pfc_frames_received_total": absent, "port_received_bytes_total": absent}},
		{"bnxt_en", "bnxt_en", page{
			frames0: 0, "port_received_bytes_total{rt0}": 577687185962088, "port_receive_discards_total{rt0}": 49337, "priority_received_bytes_total": absent,
		}},
		{"ionic", "ionic", page{"pfc_pause_received_seconds_total{rt0,3}": 0, "port_pfc_frames_sent_total{rt0}": 0, "port_sent_bytes_total{rt0}": 509011967971838}},
	} {
		t.Run(c.file, func(t *testing.T) {
			host := connectX().with(vendor(c.driver, "", "", files{statistics0: capture(t, "nic/ethtool-S_"+c.file+".txt")}))
			replay(t, host, Options{}).expect(t, c.want)
		})
	}
}

func TestCapturedRDMAStatistics(t *testing.T) {
	withCounters := func(text string) page {
		return replay(t, connectX().with(vendor("", "", "", files{"rdma/mlx5_0/1/counters": text})), Options{UnmappedCounters: true})
	}
	got := withCounters(pairs(strings.Fields(capture(t, "nic/rdma-statistic_mlx5_doca.txt"))[2:]))
	got.expect(t, page{"cnp_ignored_total{mlx5_0,1}": 0, "rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,}": 1})
	for key := range got {
		if strings.HasPrefix(key, "driver_statistic") && !strings.HasSuffix(key, "_requests}") && !strings.HasSuffix(key, "rx_dct_connect}") {
			t.Errorf("%s has no signal", key)
		}
	}

	for _, name := range []string{"ionic", "ionic-and-mlx5"} {
		var devices []map[string]json.RawMessage
		must(t, json.Unmarshal([]byte(capture(t, "nic/rdma-statistic_"+name+".json")), &devices))
		for _, device := range devices {
			var text strings.Builder
			for counter, value := range device {
				fmt.Fprintf(&text, "%s: %s\n", counter, value)
			}
			got, driver := withCounters(text.String()), "mlx5_core"
			if sent, isIonic := device["tx_rdma_ucast_bytes"]; isIonic {
				var want float64
				must(t, json.Unmarshal(sent, &want))
				got.expect(t, page{"rdma_sent_bytes_total{mlx5_0,1}": want})
				driver = "ionic"
			}
			got.expect(t, page{"rdma_port_info{mlx5_0,1,rt0," + driver + ",roce,}": 1})
		}
	}
}

func TestCapturedRoCELAG(t *testing.T) {
	transcript := capture(t, "nic/mapping_mlx5_roce-lag.txt")
	all := func(pattern string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(transcript, -1) {
			found = append(found, match[1])
		}
		return found
	}
	const port = "sys/class/infiniband/mlx5_bond_1/ports/1/"
	members, bond := all(`Slave Interface: (\S+)`), all(`index=0 .* netdev=(\S+)`)[0]
	byGIDs := files{
		"manifest.json": connectX()["manifest.json"], port + "hw_counters/np_cnp_sent": "1", port + "gid_attrs/ndevs/0": bond,
		net + bond + "/bonding/slaves": strings.Join(members, " "),
	}
	for _, member := range members {
		byGIDs[net+member+"/master.link"] = bond
	}
	byNetlink := byGIDs.with(files{"rdma/mlx5_bond_1/1/netdev": all(`link mlx5_bond_1/1 .* netdev (\S+)`)[0]})
	for _, host := range []files{byGIDs, byNetlink} {
		replay(t, host, Options{}).expect(t, page{
			"rdma_port_info{mlx5_bond_1,1,enp1s0f0np0,mlx5_core,roce,bond1}": 1,
			"rdma_port_info{mlx5_bond_1,1,enp1s0f1np1,mlx5_core,roce,bond1}": 1,
			"rdma_vlan_tagged{mlx5_bond_1,1}":                                0,
		})
	}
}

func TestCapturedDCQCN(t *testing.T) {
	for name, c := range map[string]struct {
		netdev string
		want   page
	}{
		"fixture": {"eth0", page{"dcqcn_enabled{eth0,2,np}": 0, "dcqcn_enabled{eth0,7,np}": 1, "dcqcn_enabled{eth0,7,rp}": 0, "dcqcn_parameter{eth0,dce_tcp_g}": 1019}},
		"excerpt": {"ens64f0np0", page{"dcqcn_enabled{ens64f0np0,3,rp}": 1, "dcqcn_enabled{ens64f0np0,0,rp}": absent, "cnp_dscp{ens64f0np0}": 48, "cnp_priority{ens64f0np0}": 6}},
	} {
		host := connectX().with(listing(t, "nic/sysfs_mlx5_ofed-ecn_"+name+".txt")).with(files{"rdma/mlx5_0/1/netdev": c.netdev})
		replay(t, host, Options{}).expect(t, c.want)
	}
}
