package sensitive

import "strings"

var beforeKind = newCharset("\"': ")

// isSecretKind is true at the value of kind: Secret, in YAML or JSON.
func isSecretKind(text string, at int) bool {
	if !strings.HasPrefix(text[at:], "Secret") || word[byteAt(text, at+len("Secret"))] {
		return false
	}
	return strings.HasSuffix(text[:beforeKind.start(text, at, 5)], "kind")
}

// A mapping is an open level of an indented document. Its kind may come after its data.
type mapping struct {
	indent   int
	key      string // the last one read
	isSecret bool
	values   []span // of its data
}

// isCertificate is true for the keys under which a Secret holds what is public.
func isCertificate(key string) bool {
	return strings.HasSuffix(key, ".crt") || strings.HasSuffix(key, ".crl")
}

// manifests reads the Kubernetes objects of a text, in YAML or in JSON.
type manifests struct {
	text  string
	open  []mapping
	found []finding
}

// appendSecretData adds the values under data and stringData of each Secret, whatever their names.
func appendSecretData(found []finding, text string) []finding {
	m := manifests{text: text, found: found}
	for at := 0; at < len(text); {
		l := lineAt(text, at)
		at = l.next
		if l.start < l.end && text[l.start] != '#' {
			m.readCompact(l)
			m.read(l)
		}
	}
	m.closeFrom(0)
	return m.found
}

func (m *manifests) read(l line) {
	text := m.text
	if strings.HasPrefix(text[l.start:l.end], "---") && l.indent <= 1 {
		m.closeFrom(0)
		return
	}
	m.closeFrom(l.indent + 1)
	if owner := m.dataOwner(); owner != nil && m.open[len(m.open)-1].indent < l.indent {
		m.note(owner, m.open[len(m.open)-1].key, span{start: l.start, end: l.end}) // a line of a block
		return
	}
	if strings.HasPrefix(text[l.start:l.end], "- ") {
		l.start += 2
		l.indent += 2
	}
	if len(m.open) == 0 || m.open[len(m.open)-1].indent < l.indent {
		m.open = append(m.open, mapping{indent: l.indent})
	}
	top := &m.open[len(m.open)-1]
	key, _, isEntry := strings.Cut(text[l.start:l.end], ":")
	top.key = strings.Trim(key, `"' `)
	if !isEntry {
		return
	}
	value := m.scalar(blank.end(text, l.start+len(key)+1, maxName), l.end)
	if owner := m.dataOwner(); owner != nil {
		m.note(owner, top.key, value)
	} else if top.key == "kind" {
		top.isSecret = text[value.start:value.end] == "Secret"
	}
}

// dataOwner is the mapping around the innermost, if its data is being read.
func (m *manifests) dataOwner() *mapping {
	if len(m.open) < 2 {
		return nil
	}
	owner := &m.open[len(m.open)-2]
	if owner.key != "data" && owner.key != "stringData" {
		return nil
	}
	return owner
}

// scalar is a value without its quotes or its comment.
func (m *manifests) scalar(start, end int) span {
	value := m.text[start:max(start, end)]
	if quote[byteAt(value, 0)] {
		return span{start: start + 1, end: start + max(1, strings.LastIndexByte(value, value[0]))}
	}
	value, _, _ = strings.Cut(value, " #")
	return span{start: start, end: start + len(strings.TrimRight(value, " "))}
}

// closeFrom ends the mappings that are indented so far or further.
func (m *manifests) closeFrom(indent int) {
	for len(m.open) > 0 && m.open[len(m.open)-1].indent >= indent {
		last := m.open[len(m.open)-1]
		m.open = m.open[:len(m.open)-1]
		if last.isSecret {
			for _, value := range last.values {
				m.add(value)
			}
		}
	}
}

// readCompact reads JSON on one line, such as the copy that kubectl apply keeps in an annotation.
func (m *manifests) readCompact(l line) {
	const separator = `"apiVersion"`
	at := l.start
	for object := range strings.SplitSeq(m.text[l.start:l.end], separator) {
		if strings.Contains(object, `"kind":"Secret"`) || strings.Contains(object, `"kind": "Secret"`) {
			for _, key := range []string{`"data":`, `"stringData":`} {
				if i := strings.Index(object, key); i >= 0 {
					m.readMembers(at+i+len(key), at+len(object))
				}
			}
		}
		at += len(object) + len(separator)
	}
}

var betweenStrings = newCharset("{:, ")

// readMembers adds the values of a JSON object of strings.
func (m *manifests) readMembers(at, stop int) {
	text := m.text[:stop]
	if byteAt(text, blank.end(text, at, 1)) != '{' {
		return
	}
	key := ""
	for isValue := false; ; isValue = !isValue {
		at = betweenStrings.end(text, at, maxName)
		if byteAt(text, at) != '"' {
			return
		}
		end := at + 1
		for end < stop && text[end] != '"' {
			end += 1 + backslash.count(text[end:end+1])
		}
		if end >= stop {
			return
		}
		content := span{start: at + 1, end: end}
		if !isValue {
			key = text[at+1 : end]
		} else if !isCertificate(key) && !m.isStandIn(content) {
			m.add(content)
		}
		at = end + 1
	}
}

// note keeps a value of a mapping's data, until there are enough to fill a search.
func (m *manifests) note(owner *mapping, key string, value span) {
	if len(owner.values) <= maxFindings && !isCertificate(key) && !m.isStandIn(value) {
		owner.values = append(owner.values, value)
	}
}

// isStandIn is true for a value that only keeps a secret's place.
func (m *manifests) isStandIn(at span) bool {
	value := m.text[at.start:at.end]
	return len(value) < 4 || isReference(value) || isMask(value) || (len(value) < maxName && isStock(value))
}

func (m *manifests) add(at span) {
	if isFull(m.found) {
		return
	}
	f := newFinding(m.text, at.start, at.end, secret.kind(), Secrets)
	f.Value = decodeValue(f.Value)
	f.isGeneral = true
	m.found = append(m.found, f)
}
