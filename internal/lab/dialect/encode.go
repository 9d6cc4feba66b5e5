package dialect

import (
	"encoding/json"
	"strconv"

	"github.com/openconfig/gnmi/proto/gnmi"
)

// A shape turns the data that one path of a request covers into notifications.
type shape func(data *node, request *gnmi.SubscriptionList, path *gnmi.Path) []*gnmi.Notification

// treeAtTop sends one JSON value for each top-level container, however deep the path was.
func treeAtTop(data *node, _ *gnmi.SubscriptionList, path *gnmi.Path) []*gnmi.Notification {
	var notifications []*gnmi.Notification
	for _, top := range data.children {
		notifications = append(notifications, &gnmi.Notification{Update: []*gnmi.Update{{
			Path: &gnmi.Path{Origin: path.GetOrigin(), Elem: extend(nil, top)},
			Val:  &gnmi.TypedValue{Value: &gnmi.TypedValue_JsonVal{JsonVal: top.appendJSON(nil)}},
		}}})
	}
	return notifications
}

// leavesUnderPrefix sends one notification for each container, whose path is the prefix.
func leavesUnderPrefix(data *node, _ *gnmi.SubscriptionList, _ *gnmi.Path) []*gnmi.Notification {
	var notifications []*gnmi.Notification
	data.eachContainer(nil, func(path []*gnmi.PathElem, leaves []*node) {
		notifications = append(notifications, &gnmi.Notification{Prefix: &gnmi.Path{Elem: path}, Update: updates(nil, leaves)})
	})
	return notifications
}

// leavesInFull sends one notification for each container, with the whole path on every leaf.
func leavesInFull(data *node, _ *gnmi.SubscriptionList, _ *gnmi.Path) []*gnmi.Notification {
	var notifications []*gnmi.Notification
	data.eachContainer(nil, func(path []*gnmi.PathElem, leaves []*node) {
		notifications = append(notifications, &gnmi.Notification{Update: updates(path, leaves)})
	})
	return notifications
}

func updates(path []*gnmi.PathElem, leaves []*node) []*gnmi.Update {
	all := make([]*gnmi.Update, len(leaves))
	for i, leaf := range leaves {
		all[i] = &gnmi.Update{Path: &gnmi.Path{Elem: extend(path, leaf)}, Val: leaf.value.typed()}
	}
	return all
}

// typed parses only text that this package has formatted, which cannot fail.
func (v value) typed() *gnmi.TypedValue {
	switch v.kind {
	case flagValue:
		return &gnmi.TypedValue{Value: &gnmi.TypedValue_BoolVal{BoolVal: v == flag(true)}}
	case narrowValue, wideValue:
		number, _ := strconv.ParseUint(v.text, 10, 64)
		return &gnmi.TypedValue{Value: &gnmi.TypedValue_UintVal{UintVal: number}}
	case decimalValue:
		number, _ := strconv.ParseFloat(v.text, 64)
		return &gnmi.TypedValue{Value: &gnmi.TypedValue_DoubleVal{DoubleVal: number}}
	default:
		return &gnmi.TypedValue{Value: &gnmi.TypedValue_StringVal{StringVal: v.text}}
	}
}

func (v value) appendJSON(out []byte) []byte {
	switch v.kind {
	case flagValue, narrowValue:
		return append(out, v.text...)
	case wideValue, decimalValue:
		return strconv.AppendQuote(out, v.text)
	default:
		quoted, _ := json.Marshal(v.text) // Every string has a JSON form.
		return append(out, quoted...)
	}
}

// appendJSON writes a list as an array, and its keys as the last members of each entry: a reader
// must not count on meeting them first.
func (n *node) appendJSON(out []byte) []byte {
	if n.isLeaf() {
		return n.value.appendJSON(out)
	}
	out = append(out, '{')
	lists := map[string]bool{}
	for _, child := range n.children {
		switch {
		case len(child.keys) == 0 && !child.listed:
			out = child.appendJSON(appendMember(out, child.name))
		case !lists[child.name]:
			lists[child.name] = true
			out = n.appendList(appendMember(out, child.name), child.name)
		}
	}
	for _, k := range n.keys {
		if n.find(k.name, nil) == nil {
			out = k.value.appendJSON(appendMember(out, k.name))
		}
	}
	return append(out, '}')
}

func (n *node) appendList(out []byte, name string) []byte {
	out = append(out, '[')
	for _, entry := range n.children {
		if entry.name == name {
			out = entry.appendJSON(appendComma(out))
		}
	}
	return append(out, ']')
}

func appendMember(out []byte, name string) []byte {
	return append(strconv.AppendQuote(appendComma(out), name), ':')
}

func appendComma(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}
