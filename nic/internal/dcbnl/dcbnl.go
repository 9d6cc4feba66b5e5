// Package dcbnl reads a netdev's IEEE DCB settings. It needs no privilege, and takes RTNL.
package dcbnl

import (
	"encoding/binary"
	"fmt"

	"golang.org/x/sys/unix"

	"roce_exporter/nic/internal/nl"
	"roce_exporter/nic/internal/raw"
)

// From the kernel's linux/dcbnl.h.
const (
	headerSize = 4
	cmdIEEEGet = 21

	attrName = 1
	attrIEEE = 13
	attrDCBX = 14

	ieeeETS      = 1
	ieeePFC      = 2
	ieeeAppTable = 3
	ieeeBuffer   = 10

	attrApp = 1
)

// Client is safe for concurrent use.
type Client struct{ pool nl.Pool }

// New returns a client that has no socket yet.
func New() *Client { return &Client{pool: nl.Pool{Family: unix.NETLINK_ROUTE}} }

// Close does not wait for requests that are under way.
func (c *Client) Close() { c.pool.Close() }

// Get fails with EOPNOTSUPP for a netdev that has no DCB.
func (c *Client) Get(netdev string) (raw.DCB, error) {
	if len(netdev) >= unix.IFNAMSIZ {
		return raw.DCB{}, unix.ENODEV
	}
	body := nl.Append([]byte{unix.AF_UNSPEC, cmdIEEEGet, 0, 0}, attrName, []byte(netdev+"\x00"))
	replies, err := c.pool.Execute(unix.RTM_GETDCB, 0, body)
	if err != nil {
		return raw.DCB{}, err
	}
	if len(replies) != 1 || len(replies[0].Data) < headerSize {
		return raw.DCB{}, fmt.Errorf("%w dcbnl reply", raw.ErrMalformed)
	}
	return decode(replies[0].Data[headerSize:]), nil
}

// decode takes its offsets from struct ieee_ets, ieee_pfc, dcbnl_buffer and dcb_app.
func decode(attributes []byte) raw.DCB {
	var dcb raw.DCB
	if b := nl.Find(attributes, attrDCBX); len(b) >= 1 {
		dcb.Mode = new(uint32(b[0]))
	}
	ieee := nl.Find(attributes, attrIEEE)
	if b := nl.Find(ieee, ieeeETS); len(b) >= 35 {
		dcb.Willing = new(uint32(b[0]))
		dcb.ClassBandwidth, dcb.ClassAlgorithm, dcb.PriorityClass = eightBytes(b[3:]), eightBytes(b[19:]), eightBytes(b[27:])
	}
	if b := nl.Find(ieee, ieeePFC); len(b) >= 6 {
		dcb.PFCMask, dcb.Delay = new(uint32(b[1])), new(uint32(binary.NativeEndian.Uint16(b[4:])))
	}
	if b := nl.Find(ieee, ieeeBuffer); len(b) >= 40 {
		dcb.PriorityBuffer, dcb.BufferSize = eightBytes(b), new([8]uint32)
		for i := range dcb.BufferSize {
			dcb.BufferSize[i] = binary.NativeEndian.Uint32(b[8+4*i:])
		}
	}
	for kind, b := range nl.Attributes(nl.Find(ieee, ieeeAppTable)) {
		if kind == attrApp && len(b) >= 4 {
			dcb.Apps = append(dcb.Apps, raw.App{Selector: uint32(b[0]), Priority: uint32(b[1]), Protocol: uint32(binary.NativeEndian.Uint16(b[2:]))})
		}
	}
	return dcb
}

func eightBytes(b []byte) *[8]uint32 {
	var values [8]uint32
	for i := range values {
		values[i] = uint32(b[i])
	}
	return &values
}
