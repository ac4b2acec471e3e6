package engine

import (
	"net/http"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
)

// canEdit reports whether an edited body would reach the upstream, and be accepted there.
func (c *check) canEdit() bool {
	return c.transport.Edits && !httpbody.IsSigned(c.request.Header, c.target.Query)
}

// bodyEditor edits the body that was read from a source.
func (c *check) bodyEditor(source protocol.Source, read *protocol.Request) editor {
	source.ListsRepeats = true
	return func(edits []tool.Edit) (revision, error) {
		whole := read
		var err error
		if read.OmitsRepeats {
			whole, err = c.readAgain(&source)
		}
		if err != nil {
			return revision{}, err
		}
		return c.revise(source, whole, edits)
	}
}

// revise makes edits, and reads the result as it would read a client's request.
func (c *check) revise(source protocol.Source, read *protocol.Request, edits []tool.Edit) (revision, error) {
	if !c.workspace.Grow(len(read.Body.Raw)) {
		return revision{}, tool.ErrOverloaded
	}
	body, made, err := protocol.Apply(read, edits)
	if err != nil || len(made) == 0 {
		return revision{}, err
	}
	source.Body = body
	source.Header = withoutEncoding(source.Header)
	reread, err := c.readAgain(&source)
	if err != nil {
		return revision{}, err
	}
	return revision{made: made, body: body, message: reread.Message, editor: c.bodyEditor(source, reread)}, nil
}

func (c *check) readAgain(source *protocol.Source) (*protocol.Request, error) {
	reader := protocol.NewReader()
	c.readers = append(c.readers, reader)
	return reader.Read(source)
}

func withoutEncoding(header http.Header) http.Header {
	if len(header["Content-Encoding"]) == 0 {
		return header
	}
	plain := header.Clone()
	plain.Del("Content-Encoding")
	return plain
}

// recordedEditor is the editor of a recorded request, which has no body. It
// takes any tool that stood in a list for one that can be removed.
func recordedEditor(message tool.Message) editor {
	return func(edits []tool.Edit) (revision, error) {
		revised := revision{message: message}
		isRemoved := map[string]bool{}
		for _, edit := range edits {
			_, err := strconv.Atoi(edit.Path[strings.LastIndexByte(edit.Path, '/')+1:])
			if err == nil {
				isRemoved[edit.Path] = true
				revised.made = append(revised.made, edit)
			}
		}
		revised.message.Tools = nil
		for _, offered := range message.Tools {
			if !isRemoved[offered.Path()] {
				revised.message.Tools = append(revised.message.Tools, offered)
			}
		}
		revised.editor = recordedEditor(revised.message)
		return revised, nil
	}
}
