package decode

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// The tags of gnmi.proto's fields: a field's number, then three bits for the form of its value.
const (
	varint    = uint64(protowire.VarintType)
	fixed32   = uint64(protowire.Fixed32Type)
	fixed64   = uint64(protowire.Fixed64Type)
	delimited = uint64(protowire.BytesType)

	responseUpdate = 1<<3 | delimited
	responseSync   = 3<<3 | varint
	responseError  = 4<<3 | delimited

	errorCode    = 1<<3 | varint
	errorMessage = 2<<3 | delimited

	notificationPrefix = 2<<3 | delimited
	notificationUpdate = 4<<3 | delimited
	notificationDelete = 5<<3 | delimited

	updatePath  = 1<<3 | delimited
	updateValue = 3<<3 | delimited

	pathElem   = 3<<3 | delimited
	elemName   = 1<<3 | delimited
	elemKey    = 2<<3 | delimited
	entryName  = 1<<3 | delimited
	entryValue = 2<<3 | delimited

	valueString   = 1<<3 | delimited
	valueInt      = 2<<3 | varint
	valueUint     = 3<<3 | varint
	valueBool     = 4<<3 | varint
	valueFloat    = 6<<3 | fixed32
	valueDecimal  = 7<<3 | delimited
	valueLeafList = 8<<3 | delimited
	valueJSON     = 10<<3 | delimited
	valueJSONIETF = 11<<3 | delimited
	valueASCII    = 12<<3 | delimited
	valueDouble   = 14<<3 | fixed64

	decimalDigits    = 1<<3 | varint
	decimalPrecision = 2<<3 | varint
	leafListElement  = 1<<3 | delimited
)

var errNotProtobuf = errors.New("the message is not valid protobuf")

// fields steps through a protobuf message in place. Unmarshalling costs many times the CPU, and a
// message of tiny fields would grow fiftyfold in memory.
type fields struct {
	rest []byte
	// The field in hand has a tag, and either content or bits.
	tag, bits uint64
	content   []byte
}

// next moves to the next field. It returns false at the end, and at a field that is broken.
func (f *fields) next() bool {
	rest := f.rest
	// Nearly every field is a short string or message.
	if len(rest) >= 2 && rest[0]&0x87 == byte(delimited) && rest[1] < 0x80 && int(rest[1]) <= len(rest)-2 {
		end := 2 + int(rest[1])
		f.tag, f.content, f.rest = uint64(rest[0]), rest[2:end], rest[end:]
		return true
	}
	return len(rest) > 0 && f.nextOfAnyForm()
}

func (f *fields) nextOfAnyForm() bool {
	number, form, size := protowire.ConsumeTag(f.rest)
	if size < 0 {
		return false
	}
	rest := f.rest[size:]
	switch form {
	case protowire.BytesType:
		f.content, size = protowire.ConsumeBytes(rest)
	case protowire.VarintType:
		f.bits, size = protowire.ConsumeVarint(rest)
	case protowire.Fixed64Type:
		f.bits, size = protowire.ConsumeFixed64(rest)
	case protowire.Fixed32Type:
		var bits uint32
		bits, size = protowire.ConsumeFixed32(rest)
		f.bits = uint64(bits)
	default:
		size = protowire.ConsumeFieldValue(number, form, rest)
	}
	if size < 0 {
		return false
	}
	f.tag, f.rest = protowire.EncodeTag(number, form), rest[size:]
	return true
}

// broken reports, once next has returned false, whether that was short of the end.
func (f *fields) broken() bool { return len(f.rest) > 0 }

// contents returns the contents of two fields of a message, and whether all of it could be read.
func contents(message []byte, firstTag, secondTag uint64) (first, second []byte, ok bool) {
	f := fields{rest: message}
	for f.next() {
		switch f.tag {
		case firstTag:
			first = f.content
		case secondTag:
			second = f.content
		}
	}
	return first, second, !f.broken()
}

// Response is a gnmi.SubscribeResponse. It points into the message that it was read from.
type Response struct {
	// Synced is set once the switch has sent everything under the call's paths.
	Synced bool
	// Refusal is how older servers refuse a path.
	Refusal *Refusal

	notification []byte
	broken       bool
}

// Refusal is a gnmi.Error.
type Refusal struct {
	Code    uint32
	Message string
}

// ReadResponse takes a gnmi.SubscribeResponse in its wire form. Stream.Apply reports any fault in it.
func ReadResponse(message []byte) Response {
	var response Response
	f := fields{rest: message}
	for f.next() {
		switch f.tag {
		case responseUpdate:
			response = Response{notification: f.content}
		case responseSync:
			response = Response{Synced: f.bits != 0}
		case responseError:
			response = Response{Refusal: readRefusal(f.content)}
		}
	}
	if f.broken() {
		return Response{broken: true}
	}
	return response
}

func readRefusal(message []byte) *Refusal {
	var refusal Refusal
	for f := (fields{rest: message}); f.next(); {
		switch f.tag {
		case errorCode:
			refusal.Code = uint32(f.bits)
		case errorMessage:
			refusal.Message = string(f.content)
		}
	}
	return &refusal
}
