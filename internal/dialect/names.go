package dialect

import "strings"

func (r *Request) eachName(visit func(*string)) {
	for i := range r.Tools {
		visit(&r.Tools[i].Name)
	}
	for i := range r.Calls {
		visit(&r.Calls[i].Name)
	}
}

// detachNames copies the names out of the body, in one allocation, because
// decisions keep them after the body's buffer is used again.
func (r *Request) detachNames() {
	size := 0
	r.eachName(func(name *string) { size += len(*name) })
	var copies strings.Builder
	copies.Grow(size)
	r.eachName(func(name *string) {
		copies.WriteString(*name)
		*name = copies.String()[copies.Len()-len(*name):]
	})
}
