package httpbody

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	minWindow = 8 << 20   // the zstd window that HTTP obliges a decoder to accept
	firstTry  = 128 << 10 // the bytes that are reserved at first
)

// Encoding returns the content-encoding in lower case, and "" for none.
func Encoding(values []string) string {
	var codings []string
	for _, list := range values {
		for coding := range strings.SplitSeq(strings.ToLower(list), ",") {
			coding = strings.TrimSpace(coding)
			if coding != "" && coding != "identity" {
				codings = append(codings, coding)
			}
		}
	}
	return strings.Join(codings, ", ")
}

// Decompress undoes a content-encoding, and gives up past limit bytes. A body
// that outgrows its reservation releases it and starts again with a larger one.
// If bodies kept their memory while they waited for more, they could deadlock.
func Decompress(contentEncoding []string, body []byte, limit int, workspace *Workspace) ([]byte, error) {
	encoding := Encoding(contentEncoding)
	if encoding == "" {
		if len(body) > limit {
			return nil, TooLong(limit)
		}
		return body, nil
	}
	for size := min(firstTry, limit); ; size = min(8*size, limit) {
		if !workspace.Grow(size) {
			return nil, tool.ErrOverloaded
		}
		plain, err := decompress(encoding, body, size)
		workspace.Grow(len(plain) - size)
		needsMore := tool.CodeOf(err) == decision.TooLarge && size < limit
		if !needsMore {
			return plain, err
		}
	}
}

func decompress(encoding string, body []byte, limit int) ([]byte, error) {
	var err error
	switch encoding {
	case "gzip", "x-gzip":
		body, err = gunzip(body, limit)
	case "zstd":
		body, err = unzstd(body, limit)
	default:
		return nil, tool.Errorf(decision.UnsupportedBody,
			"the content-encoding is %.40q; use gzip, zstd or none or, %s", encoding, PassUnread)
	}
	if len(body) > limit {
		return nil, TooLong(limit)
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return nil, tool.Errorf(decision.TooLarge, "the body, or its zstd window, is over %d bytes; make it smaller, or raise --max-body", max(limit, minWindow))
	}
	if err != nil {
		return nil, tool.Errorf(decision.MalformedBody, "the body is not %s, as its content-encoding says: %v", encoding, err)
	}
	return body, nil
}

// TooLong refuses a body that is over the limit.
func TooLong(limit int) error {
	return tool.Errorf(decision.TooLarge, "the body is over %d bytes; send less, or raise --max-body", limit)
}

func gunzip(body []byte, limit int) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, int64(limit)+1))
}

func unzstd(body []byte, limit int) ([]byte, error) {
	reader, err := zstd.NewReader(bytes.NewReader(body),
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(max(limit, minWindow))))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(io.LimitReader(reader, int64(limit)+1))
}
