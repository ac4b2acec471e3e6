package authz

import (
	"errors"
	"net/http"
	"strings"
	"sync"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// The protobuf tags that are read: a field's number, and then its wire type.
const (
	delimited = uint64(protowire.BytesType)

	tagAttributes = 1<<3 | delimited // of CheckRequest
	tagSource     = 1<<3 | delimited // of AttributeContext
	tagRequest    = 4<<3 | delimited
	tagExtensions = 10<<3 | delimited
	tagMetadata   = 11<<3 | delimited
	tagPrincipal  = 4<<3 | delimited // of Peer
	tagHTTP       = 2<<3 | delimited // of Request
	tagMethod     = 2<<3 | delimited // of HttpRequest
	tagHeaders    = 3<<3 | delimited
	tagPath       = 4<<3 | delimited
	tagHost       = 5<<3 | delimited
	tagSize       = 9<<3 | uint64(protowire.VarintType)
	tagBody       = 11<<3 | delimited
	tagRawBody    = 12<<3 | delimited
	tagHeaderMap  = 13<<3 | delimited
	tagKey        = 1<<3 | delimited // of a map's entry and of HeaderValue; of HeaderMap, an entry
	tagValue      = 2<<3 | delimited
	tagRawValue   = 3<<3 | delimited
)

var errBrokenMessage = errors.New("the check is not a protobuf message")

// A wireReader does quickly what decoding a CheckRequest and attributesOf do.
// It leaves the body where it is, and copies all else out.
type wireReader struct {
	attributes
	copies strings.Builder
	values []string // the headers' lists are cut from it
	err    error
}

var wireReaders = sync.Pool{New: func() any { return new(wireReader) }}

// fields yields the tag of each field in a message, with its content.
func (r *wireReader) fields(message []byte) func(func(uint64, []byte) bool) {
	return func(yield func(uint64, []byte) bool) {
		for len(message) > 0 {
			tag, content, size := cutField(message)
			if size < 0 {
				r.err = errBrokenMessage
			}
			if size < 0 || !yield(tag, content) {
				return
			}
			message = message[size:]
		}
	}
}

// isShortText reports whether a message opens with a delimited field whose tag
// and length take a byte each. Most fields do.
func isShortText(message []byte) bool {
	if len(message) < 2 {
		return false
	}
	tag := message[0]
	length := int(message[1])
	isShortTag := tag&0x87 == byte(delimited) && tag>>3 != 0
	return isShortTag && length < 0x80 && length <= len(message)-2
}

// cutField returns the first field of a message. Its size is negative if it is broken.
func cutField(message []byte) (tag uint64, content []byte, size int) {
	if isShortText(message) {
		size = 2 + int(message[1])
		return uint64(message[0]), message[2:size], size
	}
	_, kind, size := protowire.ConsumeField(message)
	if size < 0 {
		return 0, nil, size
	}
	tag, start := protowire.ConsumeVarint(message)
	content = message[start:size]
	if kind == protowire.BytesType {
		content, _ = protowire.ConsumeBytes(content)
	}
	return tag, content, size
}

// reset keeps the headers' map and list, but not their strings, which a decision may hold.
func (r *wireReader) reset() {
	header := r.Header
	values := r.values
	clear(header)
	clear(values)
	*r = wireReader{values: values[:0]}
	r.Header = header
}

func (r *wireReader) read(check []byte) error {
	r.copies.Grow(512)
	if r.Header == nil {
		r.Header = http.Header{}
	}
	for tag, all := range r.fields(check) {
		if tag == tagAttributes {
			r.readAttributes(all)
		}
	}
	return r.err
}

func (r *wireReader) readAttributes(message []byte) {
	for tag, content := range r.fields(message) {
		switch tag {
		case tagSource:
			for tag, principal := range r.fields(content) {
				if tag == tagPrincipal {
					r.Peer = r.copy(principal)
				}
			}
		case tagRequest:
			for tag, request := range r.fields(content) {
				if tag == tagHTTP {
					r.readHTTP(request)
				}
			}
		case tagExtensions:
			r.readExtension(r.entry(content))
		case tagMetadata:
			if len(content) > 0 {
				r.metadata = new(corev3.Metadata)
				r.err = errors.Join(r.err, proto.Unmarshal(content, r.metadata))
			}
		}
	}
}

func (r *wireReader) readExtension(key, value []byte) {
	switch string(key) {
	case packExtension:
		r.Pack = r.copy(value)
	case hostsExtension:
		r.Transport.AnyHost = true
	}
}

func (r *wireReader) readHTTP(message []byte) {
	r.isHTTP = true
	for tag, content := range r.fields(message) {
		switch tag {
		case tagMethod:
			r.Method = r.copy(content)
		case tagPath:
			r.Path = r.copy(content)
		case tagHost:
			r.Host = r.copy(content)
		case tagSize:
			size, _ := protowire.ConsumeVarint(content)
			r.size = int64(size)
		case tagBody:
			r.text = content
		case tagRawBody:
			r.Body = content
		case tagHeaders:
			r.addHeader(r.entry(content))
		case tagHeaderMap:
			for tag, header := range r.fields(content) {
				if tag == tagKey {
					r.addHeader(r.entry(header))
				}
			}
		}
	}
}

func (r *wireReader) entry(message []byte) (key, value []byte) {
	for tag, content := range r.fields(message) {
		if tag == tagKey {
			key = content
		} else if (tag == tagValue || tag == tagRawValue) && len(content) > 0 {
			value = content
		}
	}
	return key, value
}

func (r *wireReader) addHeader(key, value []byte) {
	if len(key) > 0 && key[0] == ':' { // it repeats the method, the host or the path
		return
	}
	name := r.canonical(key)
	if earlier := r.Header[name]; earlier != nil {
		r.Header[name] = append(earlier, r.copy(value))
		return
	}
	r.values = append(r.values, r.copy(value))
	r.Header[name] = r.values[len(r.values)-1 : len(r.values) : len(r.values)]
}

// canonical is [http.CanonicalHeaderKey], with no allocation for the names that Envoy sends.
func (r *wireReader) canonical(key []byte) string {
	var buffer [64]byte
	name := append(buffer[:0], key...)
	for i, c := range name {
		switch isLetter := c-'a' < 26; {
		case isLetter && (i == 0 || name[i-1] == '-'):
			name[i] -= 'a' - 'A'
		case !isLetter && c != '-' && c-'0' > 9:
			return http.CanonicalHeaderKey(r.copy(key))
		}
	}
	return r.copy(name)
}

func (r *wireReader) copy(text []byte) string {
	r.copies.Write(text)
	return r.copies.String()[r.copies.Len()-len(text):]
}
